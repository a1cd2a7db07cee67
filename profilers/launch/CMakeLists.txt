whyslow_library(launch)

add_executable(whyslow_keeper keeper/keeper.cpp)
target_include_directories(whyslow_keeper PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(whyslow_keeper PRIVATE -fno-exceptions)
# Static, so that it starts quickly and the benchmark's LD_PRELOAD does not enter it.
target_link_options(whyslow_keeper PRIVATE -static)
set_target_properties(whyslow_keeper PROPERTIES OUTPUT_NAME keeper RUNTIME_OUTPUT_DIRECTORY ${WHYSLOW_PRIVATE_BUILD_DIR})
add_dependencies(whyslow_launch whyslow_keeper)
install(TARGETS whyslow_keeper DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
