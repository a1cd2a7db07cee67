whyslow_library(stats Boost::headers)

# Built on demand by benchmarks/verdicts/run.py.
add_executable(simulate_verdicts EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/verdicts/simulate.cpp)
set_target_properties(simulate_verdicts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(simulate_verdicts PRIVATE whyslow_stats)
