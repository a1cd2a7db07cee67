whyslow_test(suite whyslow_config)
add_dependencies(suite_test whyslow)
