pkg_check_modules(capstone REQUIRED capstone)
whyslow_library(changes whyslow_profile whyslow_revisions whyslow_symbols)
target_include_directories(whyslow_changes SYSTEM PRIVATE ${capstone_INCLUDE_DIRS})
target_link_libraries(whyslow_changes PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
