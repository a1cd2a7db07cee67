cmake_minimum_required(VERSION 3.22)
project(whyslow VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(WHYSLOW_TESTS "Build the tests" OFF)
set(WHYSLOW_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

include(GNUInstallDirs)
include(cmake/libraries.cmake)
include(cmake/targets.cmake)

add_subdirectory(support)
whyslow_add_folders(collectors/* profilers/* flamegraph workflows/*)
include(cmake/package.cmake)

if(WHYSLOW_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  whyslow_add_folders(tests/*)
endif()
