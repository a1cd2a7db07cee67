whyslow_test(faults)
add_dependencies(faults_test whyslow)
