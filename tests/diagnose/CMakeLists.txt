whyslow_test(diagnose whyslow_diagnose)
add_dependencies(diagnose_test whyslow)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(accuracy ${PROJECT_SOURCE_DIR}/benchmarks/accuracy)
foreach(change IN ITEMS linker_symbols log_writer query_planner)
  add_test(NAME diagnose.crowded.${change}
           COMMAND Python3::Interpreter -B ${accuracy}/run.py ${accuracy}/changes/crowded --no-peer --only ${change})
  set_tests_properties(diagnose.crowded.${change} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "WHYSLOW=$<TARGET_FILE:whyslow>;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
