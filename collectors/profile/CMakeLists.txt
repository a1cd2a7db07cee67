whyslow_library(profile)
