whyslow_test(build whyslow_build)
