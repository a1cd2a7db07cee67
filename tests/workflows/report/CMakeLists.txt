whyslow_test(report whyslow_report)
