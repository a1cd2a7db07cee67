whyslow_library(top whyslow_formats)
