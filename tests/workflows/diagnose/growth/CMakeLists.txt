whyslow_test(growth whyslow_growth)
