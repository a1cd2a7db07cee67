find_package(pugixml REQUIRED)
whyslow_test(flamegraph whyslow_flamegraph pugixml::pugixml)
