whyslow_library(jvm whyslow_formats whyslow_recording PkgConfig::minizip)
