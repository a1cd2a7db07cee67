whyslow_test(annotations whyslow_report)

# Debian's python3-yaml serves the system's interpreter.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME action.steps COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/steps_test.py)
set_tests_properties(action.steps PROPERTIES ENVIRONMENT WHYSLOW=$<TARGET_FILE:whyslow> TIMEOUT 300)
