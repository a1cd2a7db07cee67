#include "workflows/measure/harness/jmh_arguments.h"

#include <algorithm>
#include <set>

#include "support/text.h"

namespace whyslow::harness {
namespace {

// Those that take a value.
// clang-format off
constexpr std::string_view kJmhOptions[] = {
    "bm", "bs", "e", "f", "foe", "gc", "i", "jvm", "jvmArgs", "jvmArgsAppend", "jvmArgsPrepend", "o", "opi", "p", "prof",
    "r", "rf", "rff", "si", "t", "tg", "to", "tu", "v", "w", "wbs", "wf", "wi", "wm", "wmb"};
// clang-format on

// Empty unless the name is an option, or the start of only one.
std::string_view jmh_option_named(std::string_view name) {
  const auto starts_so = [&](std::string_view option) { return option.starts_with(name); };
  const auto* found = std::ranges::find_if(kJmhOptions, starts_so);  // The shortest, since they are sorted.
  if (found == std::end(kJmhOptions)) return {};
  return *found == name || std::ranges::count_if(kJmhOptions, starts_so) == 1 ? *found : std::string_view();
}

}  // namespace

JmhArguments::JmhArguments(std::span<const std::string> words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (!word.starts_with('-')) {
      add("", words[at]);
      continue;
    }
    const std::string_view body = word.substr(word.starts_with("--") ? 2 : 1);
    const std::size_t equals = body.find('=');
    const std::string option(jmh_option_named(body.substr(0, equals)));
    if (!option.empty() && equals != std::string_view::npos) {
      add(option, std::string(body.substr(equals + 1)));
    } else if (!option.empty() && at + 1 < words.size()) {
      add(option, words[++at]);
    } else if (option.empty() && body.size() > 1 && jmh_option_named(body.substr(0, 1)).size() == 1) {
      add(std::string(body.substr(0, 1)), std::string(body.substr(1)));
    } else {
      add("-", words[at]);  // A flag, or a mistake for JMH to report.
    }
  }
}

std::vector<std::string> JmhArguments::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const Argument& argument : arguments_) {
    if (argument.option == option) found.push_back(argument.value);
  }
  return found;
}

void JmhArguments::remove(std::initializer_list<std::string_view> options) {
  std::erase_if(arguments_, [&](const Argument& argument) { return std::ranges::count(options, argument.option) > 0; });
}

std::vector<std::string> JmhArguments::words() const {
  std::vector<std::string> words;
  for (const auto& [option, value] : arguments_) {
    if (option.empty() || option == "-") continue;
    words.insert(words.end(), {"-" + option, value});
  }
  // An option that lacks its value must not swallow another word.
  for (const std::string_view option : {"", "-"}) {
    for (std::string& word : values(option)) words.push_back(std::move(word));
  }
  return words;
}

std::vector<std::string> jvm_arguments_in(const std::vector<std::string>& values) {
  if (values.size() != 1) return values;
  std::vector<std::string> arguments(1);
  bool quoted = false;
  for (const char letter : values.front()) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ' ' && !quoted) {
      arguments.emplace_back();
    } else {
      arguments.back() += letter;
    }
  }
  std::erase(arguments, "");
  return arguments;
}

void override_annotations(const JmhArguments& arguments, JmhBenchmark& benchmark) {
  if (!arguments.values("bm").empty()) benchmark.modes.clear();
  for (const std::string& list : arguments.values("bm")) {
    for (const std::string_view mode : split(list, ",")) add_jmh_modes(mode, benchmark.modes);
  }
  std::set<std::string> overridden;
  for (const std::string& setting : arguments.values("p")) {
    const auto param = benchmark.params.find(setting.substr(0, setting.find('=')));
    if (param == benchmark.params.end() || !contains(setting, "=")) continue;
    if (overridden.insert(param->first).second) param->second.clear();
    const std::string_view values = std::string_view(setting).substr(param->first.size() + 1);
    if (values.empty()) param->second.emplace_back();
    for (const std::string_view value : split(values, ",")) param->second.emplace_back(value);
  }
  if (const auto appended = arguments.values("jvmArgsAppend"); !appended.empty()) {
    benchmark.appended_jvm_arguments = jvm_arguments_in(appended);
  }
}

}  // namespace whyslow::harness
