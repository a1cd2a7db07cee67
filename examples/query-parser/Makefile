CXXFLAGS = -std=c++17 -O2

bench: bench.cpp src/lexer.cpp src/parser.cpp $(wildcard src/*.h)
	$(CXX) $(CXXFLAGS) $(filter %.cpp,$^) -o $@
