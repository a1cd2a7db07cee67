find_package(pugixml REQUIRED)
whyslow_library(results nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2)
