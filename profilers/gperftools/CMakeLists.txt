whyslow_library(gperftools whyslow_formats whyslow_launch)

# Preloaded into the benchmark, where they drive gperftools' libraries.
find_library(PROFILER_LIBRARY profiler REQUIRED)
find_library(TCMALLOC_LIBRARY tcmalloc REQUIRED)
foreach(kind cpu alloc)
  set(target whyslow_gperftools_${kind})
  add_library(${target} MODULE preload/${kind}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -fno-exceptions -fvisibility=hidden -ftls-model=initial-exec)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME gperftools-${kind}
                                             LIBRARY_OUTPUT_DIRECTORY ${WHYSLOW_PRIVATE_BUILD_DIR})
  install(TARGETS ${target} DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
  add_dependencies(whyslow_gperftools ${target})
endforeach()
target_link_libraries(whyslow_gperftools_cpu PRIVATE ${PROFILER_LIBRARY} ${CMAKE_DL_LIBS})
target_link_libraries(whyslow_gperftools_alloc PRIVATE ${TCMALLOC_LIBRARY})

get_filename_component(profiler_file ${PROFILER_LIBRARY} REALPATH)
get_filename_component(tcmalloc_file ${TCMALLOC_LIBRARY} REALPATH)
foreach(library profiler tcmalloc)
  # The file of the major version, which an upgrade keeps.
  string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" ${library}_file ${${library}_file})
endforeach()
target_compile_definitions(whyslow_gperftools PRIVATE WHYSLOW_LIBPROFILER="${profiler_file}"
                                                      WHYSLOW_LIBTCMALLOC="${tcmalloc_file}")
