whyslow_library(flamegraph whyslow_profile ZLIB::ZLIB)
