whyslow_library(formats whyslow_profile whyslow_unwind ZLIB::ZLIB PkgConfig::re2 nlohmann_json::nlohmann_json)
target_link_libraries(whyslow_formats PRIVATE PkgConfig::zstd)
