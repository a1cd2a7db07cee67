whyslow_library(harness whyslow_select whyslow_jvm whyslow_results whyslow_stats whyslow_go PkgConfig::pugixml)

configure_file(whyslow_pytest.py ${WHYSLOW_PRIVATE_BUILD_DIR}/whyslow_pytest.py COPYONLY)
install(FILES whyslow_pytest.py DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})

# whyslow.h, for benchmarks: find_package(whyslow), then link whyslow::marks.
add_library(whyslow_marks INTERFACE)
set_target_properties(whyslow_marks PROPERTIES EXPORT_NAME marks)
target_include_directories(whyslow_marks INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(whyslow-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/whyslow)
install(TARGETS whyslow_marks EXPORT whyslow)
install(EXPORT whyslow NAMESPACE whyslow:: FILE whyslow-config.cmake DESTINATION ${package_folder} COMPONENT header)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/whyslow-config-version.cmake DESTINATION ${package_folder} COMPONENT header)
install(FILES ${PROJECT_SOURCE_DIR}/include/whyslow.h TYPE INCLUDE COMPONENT header)
