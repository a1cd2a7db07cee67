whyslow_test(stats whyslow_stats)
