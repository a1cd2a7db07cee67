whyslow_test(changes whyslow_changes)
