whyslow_library(results nlohmann_json::nlohmann_json PkgConfig::pugixml PkgConfig::re2)
