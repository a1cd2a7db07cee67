#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/failure.h"

namespace whyslow::commands {

namespace po = boost::program_options;

struct Arguments {
  po::variables_map options;
  std::vector<std::string> operands;  // Words before "--" that belong to no option.
  std::vector<std::string> command;   // Words after "--".
  std::vector<std::string> as_typed;  // The whole call, for "repeat it with".

  bool has(const std::string& name) const { return options.count(name) > 0 && !options[name].defaulted(); }
  template <typename Value = std::string>
  Value get(const std::string& name, Value otherwise = {}) const {
    return options.count(name) > 0 ? options[name].as<Value>() : otherwise;
  }
};

// Help, the man page and completion are all made from this.
struct Subcommand {
  std::string_view name;
  int position;  // In the overview.
  std::string_view summary;
  std::vector<std::string_view> usage;     // Each without "whyslow".
  std::vector<std::string_view> examples;  // Whole command lines.
  void (*declare)(po::options_description&);
  ExitStatus (*run)(const Arguments&);
};

// Each subcommand's file defines one Registration.
struct Registration {
  explicit Registration(Subcommand subcommand);
};

// By position.
const std::vector<Subcommand>& subcommands();

// Writes a result to standard output.
void print(std::string_view text);

}  // namespace whyslow::commands
