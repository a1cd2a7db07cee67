whyslow_library(runtimes whyslow_jvm PkgConfig::re2)

configure_file(node.cjs ${WHYSLOW_PRIVATE_BUILD_DIR}/node.cjs COPYONLY)
install(FILES node.cjs DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
