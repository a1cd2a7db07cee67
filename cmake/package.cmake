# The man page, completion and manual in an installed tree; and `cpack`, which makes a .deb and a tarball of it.

install(CODE "
  set(data \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share\")
  file(MAKE_DIRECTORY \"\${data}/man/man1\" \"\${data}/bash-completion/completions\")
  execute_process(COMMAND \"$<TARGET_FILE:whyslow>\" generate man
                  OUTPUT_FILE \"\${data}/man/man1/whyslow.1\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:whyslow>\" generate bash
                  OUTPUT_FILE \"\${data}/bash-completion/completions/whyslow\" COMMAND_ERROR_IS_FATAL ANY)")
# What the manual links to goes beside it, and the links follow.
install(DIRECTORY docs/ examples include DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES action.yml DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(CODE "
  file(GLOB pages \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}/*.md\")
  execute_process(COMMAND sed -i \"s|]([.][.]/|](|g\" \${pages} COMMAND_ERROR_IS_FATAL ANY)")

# The tarball carries its libraries there. The old kind of search path also serves the libraries' own needs.
set_target_properties(whyslow PROPERTIES INSTALL_RPATH "$ORIGIN/../${WHYSLOW_PRIVATE_INSTALL_DIR}/runtime"
                                         INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(whyslow PRIVATE LINKER:--disable-new-dtags)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The whyslow project")
set(CPACK_PACKAGE_FILE_NAME whyslow-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find the code behind a change in a benchmark")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/bundle-libraries.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "whyslow builds two git revisions, measures whether a benchmark changed,
profiles both, and names the functions responsible.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.32)")
include(CPack)
