whyslow_library(flamegraph whyslow_profile ZLIB::ZLIB)

# The viewer's bundles are committed, so that this build needs no npm. scripts/viewer rebuilds them.
foreach(bundle page.js page.css svg.js)
  string(MAKE_C_IDENTIFIER ${bundle} variable)
  file(READ viewer/dist/${bundle} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS viewer/dist/${bundle})
endforeach()
configure_file(assets.cpp.in assets.cpp @ONLY)
target_sources(whyslow_flamegraph PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
