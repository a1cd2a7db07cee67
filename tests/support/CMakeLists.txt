add_library(whyslow_testing STATIC testing.cpp)
target_link_libraries(whyslow_testing PUBLIC whyslow_launch GTest::gmock)
target_compile_definitions(whyslow_testing PRIVATE WHYSLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

whyslow_test(support)
