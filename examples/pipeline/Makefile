pipeline: pipeline.cpp
	$(CXX) -std=c++17 -O2 -g -pthread -I../../include pipeline.cpp -o pipeline
