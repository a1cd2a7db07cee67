whyslow_library(results whyslow_json PkgConfig::pugixml PkgConfig::re2)
