whyslow_test(explain whyslow_explain)
