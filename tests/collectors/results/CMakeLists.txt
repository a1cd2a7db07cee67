whyslow_test(results whyslow_results)
