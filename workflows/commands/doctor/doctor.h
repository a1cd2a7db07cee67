#pragma once

#include <span>
#include <string>
#include <vector>

// What works on this machine, found by trying it.
namespace whyslow::doctor {

struct Check {
  // `limited` is for what a diagnosis can do without.
  enum class State { works, limited, broken };
  std::string name;
  State state = State::works;
  std::string detail;
  std::string remedy;  // The smallest change that would help; empty when there is none.
};

std::vector<Check> check_profilers();
std::vector<Check> check_tools();
// Times one program `runs` times.
Check check_noise(int runs);

std::string report(std::span<const Check> checks);

}  // namespace whyslow::doctor
