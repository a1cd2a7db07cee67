find_package(tomlplusplus REQUIRED)
whyslow_library(config whyslow_launch whyslow_run_folder)
target_link_libraries(whyslow_config PRIVATE tomlplusplus::tomlplusplus PkgConfig::re2)
