whyslow_test(profile whyslow_profile)
