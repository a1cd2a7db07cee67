whyslow_test(experiments whyslow_experiments)
add_dependencies(experiments_test whyslow)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(accuracy ${PROJECT_SOURCE_DIR}/benchmarks/accuracy)
foreach(change IN ITEMS linker_symbols log_writer query_planner)
  add_test(NAME experiments.crowded.${change}
           COMMAND Python3::Interpreter -B ${accuracy}/run.py ${accuracy}/changes/crowded --no-peer --only ${change})
  set_tests_properties(experiments.crowded.${change} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "WHYSLOW=$<TARGET_FILE:whyslow>;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
