whyslow_library(symbols PkgConfig::elfutils ZLIB::ZLIB ${IBERTY_LIBRARY})
