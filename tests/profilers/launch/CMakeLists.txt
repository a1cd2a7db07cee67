whyslow_test(launch)
