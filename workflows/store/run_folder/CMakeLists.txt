whyslow_library(run_folder whyslow_profile whyslow_formats whyslow_json ZLIB::ZLIB PkgConfig::xxhash)
