whyslow_test(bisect whyslow_bisect)
add_dependencies(bisect_test whyslow)
