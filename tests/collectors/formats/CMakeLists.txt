whyslow_test(formats whyslow_formats whyslow_flamegraph whyslow_top)
add_dependencies(formats_test whyslow)

# Built by fuzz/run.
if(WHYSLOW_SANITIZE MATCHES fuzzer-no-link)
  foreach(name fuzz_formats fuzz_results)
    add_executable(${name} fuzz/${name}.cpp)
    target_link_libraries(${name} PRIVATE whyslow_flamegraph whyslow_run_folder whyslow_top)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
