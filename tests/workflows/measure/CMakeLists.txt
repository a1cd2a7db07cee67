whyslow_test(measure whyslow_measure whyslow_run_folder)
add_dependencies(measure_test whyslow)

# Set benchmark_DIR to test against another release of Google Benchmark.
find_package(benchmark REQUIRED)
add_executable(gbench_fixture programs/gbench.cpp)
target_link_libraries(gbench_fixture PRIVATE benchmark::benchmark)
add_executable(marked_fixture programs/marked.cpp)
add_executable(pipeline_example ${PROJECT_SOURCE_DIR}/examples/pipeline/pipeline.cpp)
add_executable(work_fixture programs/work.cpp)
foreach(program work_fixture gbench_fixture marked_fixture pipeline_example)
  target_link_libraries(${program} PRIVATE whyslow_marks Threads::Threads)
  # Sanitizers and profilers both replace the allocator.
  target_compile_options(${program} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF)
  add_dependencies(measure_test ${program})
endforeach()
