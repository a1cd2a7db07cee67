whyslow_library(unwind whyslow_profile whyslow_symbols PkgConfig::elfutils)
