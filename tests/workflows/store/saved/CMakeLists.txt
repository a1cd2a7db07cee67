whyslow_test(saved whyslow_saved)
add_dependencies(saved_test whyslow)
