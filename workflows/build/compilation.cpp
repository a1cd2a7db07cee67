#include "workflows/build/compilation.h"

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/build/build_environment.h"
#include "workflows/build/stamps.h"

namespace whyslow::revisions {
namespace {

// These differ from one build to the next, and no compiler takes anything from them but the number of jobs.
bool is_set_by_the_build_tool(std::string_view assignment) {
  return starts_with_any(assignment,
                         {"MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=", "MAKE_TERM", "CARGO_MAKEFLAGS=", "LD_PRELOAD="});
}

auto sets(std::string_view name) {
  return [start = std::string(name) + '='](const std::string& assignment) { return assignment.starts_with(start); };
}

}  // namespace

std::optional<Compilation> Compilation::parse(std::string_view packet) {
  std::vector<std::string> fields;
  for (size_t end = 0; (end = packet.find('\0')) != std::string_view::npos; packet.remove_prefix(end + 1)) {
    fields.emplace_back(packet.substr(0, end));
  }
  constexpr size_t kFirstArgument = 4;
  const auto count = fields.size() > kFirstArgument ? parse_number<size_t>(fields[3]) : std::nullopt;
  if (!count || *count > fields.size() - kFirstArgument) return std::nullopt;
  const auto arguments = fields.begin() + kFirstArgument;
  return Compilation{
      fields[0], fields[1], fields[2], {arguments, arguments + *count}, {arguments + *count, fields.end()}};
}

std::string Compilation::encode_command() const {
  std::string fields = program + '\0' + std::to_string(arguments.size()) + '\0';
  for (const auto* words : {&arguments, &environment}) {
    for (const std::string& word : *words) fields.append(word) += '\0';
  }
  return fields;
}

std::string Compilation::variable(std::string_view name) const {
  const auto found = std::ranges::find_if(environment, sets(name));
  return found != environment.end() ? found->substr(name.size() + 1) : "";
}

void Compilation::set_variable(std::string_view name, std::optional<std::string_view> value) {
  std::erase_if(environment, sets(name));
  if (value) environment.push_back(std::string(name).append("=").append(*value));
}

bool Compilation::is_cacheable() const {
  bool makes_objects = false;
  for (size_t index = 1; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (word == "-" || word.starts_with("incremental=")) return false;
    if (arguments[index - 1] == "--crate-type" && !is_one_of(word, "lib rlib proc-macro")) return false;
    makes_objects |= word == "-c" || word == "--crate-type";
  }
  return makes_objects;
}

std::vector<std::string> Compilation::harmless_paths() const {
  std::vector<std::string> paths;
  const auto value_of = [](std::string_view word) { return word.substr(word.find('=') + 1); };
  for (const std::string& word : arguments) {
    if (word.starts_with("dependency=")) paths.emplace_back(value_of(word));
  }
  for (const std::string& variable : environment) {
    for (const std::string_view option : split(contains(variable, "MAKEFLAGS=") ? value_of(variable) : "")) {
      if (!option.starts_with("--jobserver-auth=")) continue;
      // "fifo:PATH", or two descriptors.
      for (const std::string_view end : split(value_of(option), ",:")) {
        paths.push_back(std::string(end.starts_with('/') ? "" : "/dev/fd/").append(end));
      }
    }
  }
  return paths;
}

std::vector<std::string> Compilation::revision_macros(const std::vector<std::string>& revision_names) const {
  std::vector<std::string> macros;
  for (const std::string& word : arguments) {
    const size_t value = word.find('=');
    if (!word.starts_with("-D") || value == std::string::npos) continue;
    const auto is_in_value = [&](const std::string& name) { return word.find(name, value) != std::string::npos; };
    if (std::ranges::any_of(revision_names, is_in_value)) macros.push_back(word);
  }
  return macros;
}

std::string Compilation::describe(const std::vector<std::string>& macros) const {
  std::string text = describe_processor() + '\0' + folder + '\0' + digits_of(stamp_of(program)) + '\0';
  for (const std::string& word : arguments) {
    text.append(std::ranges::count(macros, word) > 0 ? word.substr(0, word.find('=')) + '\1' : word) += '\0';
  }
  std::vector<std::string_view> variables(environment.begin(), environment.end());
  std::ranges::sort(variables);
  for (const std::string_view variable : variables) {
    if (!is_incidental(variable) && !is_set_by_the_build_tool(variable)) text.append(variable) += '\0';
  }
  return text;
}

bool is_precompiled_header(std::string_view path) { return path.ends_with(".gch") || path.ends_with(".pch"); }

std::string_view macro_name(std::string_view option) { return option.substr(2, option.find_first_of("=(") - 2); }

}  // namespace whyslow::revisions
