whyslow_test(formats whyslow_formats whyslow_top)
add_dependencies(formats_test whyslow)

# Built by fuzz/run.
if(WHYSLOW_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz_formats fuzz/fuzz_formats.cpp)
  target_link_libraries(fuzz_formats PRIVATE whyslow_formats)
  target_link_options(fuzz_formats PRIVATE -fsanitize=fuzzer)
endif()
