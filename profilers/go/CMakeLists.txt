whyslow_library(go whyslow_formats)
