whyslow_test(harness whyslow_harness)
