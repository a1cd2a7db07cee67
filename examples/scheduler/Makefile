WHYSLOW_INCLUDE ?= ../../include

scheduler: scheduler.cpp
	$(CXX) -std=c++17 -O2 -I$(WHYSLOW_INCLUDE) scheduler.cpp -o scheduler
