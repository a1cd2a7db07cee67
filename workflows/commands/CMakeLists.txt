file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(whyslow ${sources})
set_target_properties(whyslow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(whyslow PRIVATE WHYSLOW_VERSION="${PROJECT_VERSION}")
# The commands are the top layer and may use every library.
target_link_libraries(whyslow PRIVATE whyslow_support Boost::program_options
                                      $<TARGET_PROPERTY:whyslow_support,WHYSLOW_LIBRARIES>)
target_link_options(whyslow PRIVATE -no-pie)  # For a quick start: see cmake/libraries.cmake.
install(TARGETS whyslow)
