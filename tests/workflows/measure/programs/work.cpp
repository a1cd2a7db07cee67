// Does what its words say, in order. Amounts of work are millions of steps, of about a millisecond each.
//   compute N | sleep MS | deadline MS | threads COUNT N | locked COUNT N | one-processor | hold MB | allocate COUNT
//   begin | end | read FILE | write FILE | exclusive FILE | load PLUGIN | lines N | nappers COUNT
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <whyslow.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

void compute(double millions) {
  std::uint64_t state = 1;
  for (auto step = static_cast<long>(millions * 1e6); step > 0; --step) {
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
    asm volatile("" : "+r"(state));
  }
}

void compute_in_threads(double count, double millions, bool one_at_a_time) {
  std::mutex turn;
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const auto lock = one_at_a_time ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
      compute(millions);
    });
  }
}

void work_and_nap() {
  for (int round = 0; round < 50; ++round) {
    compute(0.2);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

int main(int count, char** words) {
  std::vector<std::string> held;
  for (int at = 1; at < count;) {
    const std::string step = words[at++];
    const auto number = [&] { return std::stod(words[at++]); };
    if (step == "compute") compute(number());
    if (step == "sleep") std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(number()));
    if (step == "hold") held.emplace_back(number() * 1e6, 'x');
    if (step == "begin") whyslow_begin();
    if (step == "end") whyslow_end(1);
    if (step == "write") std::ofstream(words[at++]) << "done";
    if (step == "load" && dlopen(words[at++], RTLD_NOW) == nullptr) return 1;
    if (step == "threads" || step == "locked") {
      const double threads = number();
      compute_in_threads(threads, number(), step == "locked");
    } else if (step == "nappers") {
      std::vector<std::jthread> threads(number());
      for (std::jthread& thread : threads) thread = std::jthread(work_and_nap);
    } else if (step == "deadline") {
      for (const double end = whyslow_now() + number() * 1e6; whyslow_now() < end;) compute(0.001);
    } else if (step == "one-processor") {
      cpu_set_t only{};
      CPU_SET(sched_getcpu(), &only);
      sched_setaffinity(0, sizeof only, &only);
    } else if (step == "allocate") {
      for (double left = number(); left > 0; --left) asm volatile("" : : "r"(std::make_unique<char[]>(1000).get()));
    } else if (step == "read") {
      double millions = 0;
      std::ifstream(words[at++]) >> millions;
      compute(millions);
    } else if (step == "lines") {
      const double millions = number();
      for (std::string line; std::getline(std::cin, line);) compute(millions);
    } else if (step == "exclusive") {
      const char* file = words[at++];
      if (open(file, O_CREAT | O_EXCL | O_WRONLY, 0600) < 0) return 1;
      compute(30);
      unlink(file);
    }
  }
}
