whyslow_test(symbols whyslow_symbols ${CMAKE_DL_LIBS})
add_dependencies(symbols_test whyslow)
