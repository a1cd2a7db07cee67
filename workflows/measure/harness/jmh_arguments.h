#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workflows/measure/harness/jmh_list.h"

namespace whyslow::harness {

// JMH's command line, in any of the spellings that it takes: -f 1, -f1, -f=1, --f 1, -jvmArgsApp X.
class JmhArguments {
 public:
  explicit JmhArguments(std::span<const std::string> words);

  // Of each use of the option. The patterns that select benchmarks are the values of "".
  std::vector<std::string> values(std::string_view option) const;
  void remove(std::initializer_list<std::string_view> options);
  void add(std::string option, std::string value) { arguments_.push_back({std::move(option), std::move(value)}); }
  std::vector<std::string> words() const;

 private:
  struct Argument {
    std::string option;
    std::string value;
  };
  std::vector<Argument> arguments_;
};

// JMH splits the value of -jvmArgsAppend at spaces outside double quotes, unless the option is given more than once.
std::vector<std::string> jvm_arguments_in(const std::vector<std::string>& values);

// Applies -bm, -p and -jvmArgsAppend.
void override_annotations(const JmhArguments& arguments, JmhBenchmark& benchmark);

}  // namespace whyslow::harness
