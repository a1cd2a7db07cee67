whyslow_library(formats whyslow_profile ZLIB::ZLIB PkgConfig::re2 nlohmann_json::nlohmann_json)
