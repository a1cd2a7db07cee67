find_library(IBERTY_LIBRARY iberty REQUIRED)
whyslow_library(symbols PkgConfig::elfutils ZLIB::ZLIB ${IBERTY_LIBRARY})
