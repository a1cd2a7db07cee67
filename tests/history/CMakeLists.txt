whyslow_test(history whyslow_history)
add_dependencies(history_test whyslow)
