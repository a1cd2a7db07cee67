whyslow_library(symbols PkgConfig::elfutils PkgConfig::zstd ZLIB::ZLIB ${IBERTY_LIBRARY})
