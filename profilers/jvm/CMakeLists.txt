whyslow_library(jvm whyslow_formats whyslow_wall PkgConfig::minizip)
