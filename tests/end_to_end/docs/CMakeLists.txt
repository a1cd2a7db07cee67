whyslow_test(docs)
add_dependencies(docs_test whyslow)
