# Every folder is one target. scripts/layers.py checks which way they depend on each other.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# Where the agent and other private files lie, relative to the program: in the build folder, and once installed.
set(WHYSLOW_PRIVATE_BUILD_DIR ${PROJECT_BINARY_DIR}/lib/whyslow)
set(WHYSLOW_PRIVATE_INSTALL_DIR lib/whyslow)

function(whyslow_add_folders)
  list(TRANSFORM ARGV APPEND /CMakeLists.txt)
  file(GLOB lists CONFIGURE_DEPENDS ${ARGV})
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# whyslow_library(NAME [DEPENDENCY...]): the target whyslow_NAME, from the folder's sources.
function(whyslow_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(whyslow_${name} STATIC ${sources})
  target_link_libraries(whyslow_${name} PUBLIC whyslow_support ${ARGN})
  set_property(TARGET whyslow_support APPEND PROPERTY WHYSLOW_LIBRARIES whyslow_${name})
endfunction()

# whyslow_test(NAME [DEPENDENCY...]): the GoogleTest program NAME_test, from the folder's *_test.cpp files.
function(whyslow_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  # Beside the program, so that tests find the private files as it does.
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_options(${name}_test PRIVATE -O0)  # Tests take far longer to optimise than to run.
  target_link_libraries(${name}_test PRIVATE whyslow_testing GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300)
endfunction()
