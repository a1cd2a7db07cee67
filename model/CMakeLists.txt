add_library(whyslow_model STATIC result.cpp)
target_include_directories(whyslow_model PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whyslow_model PRIVATE fmt::fmt)
