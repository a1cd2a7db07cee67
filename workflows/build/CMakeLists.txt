whyslow_library(build whyslow_profile whyslow_jvm whyslow_launch whyslow_symbols PkgConfig::xxhash)

add_library(whyslow_build_shim MODULE shim/arguments.c shim/compile.c shim/file_calls.c shim/exec_calls.c shim/trace_writer.c)
target_include_directories(whyslow_build_shim PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(whyslow_build_shim PRIVATE _GNU_SOURCE)
# Fortified headers define open() themselves.
target_compile_options(whyslow_build_shim PRIVATE -U_FORTIFY_SOURCE -fvisibility=hidden)
target_link_libraries(whyslow_build_shim PRIVATE ${CMAKE_DL_LIBS})
# Its calls of its own functions must not go to a program that defines them too.
target_link_options(whyslow_build_shim PRIVATE -Wl,-Bsymbolic)
set_target_properties(whyslow_build_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WHYSLOW_PRIVATE_BUILD_DIR})
add_dependencies(whyslow_build whyslow_build_shim)
install(TARGETS whyslow_build_shim DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
