find_package(tomlplusplus REQUIRED)
whyslow_library(settings whyslow_launch)
target_link_libraries(whyslow_settings PRIVATE tomlplusplus::tomlplusplus PkgConfig::re2)
