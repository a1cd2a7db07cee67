#include "profilers/jvm/java_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "profilers/launch/variables.h"
#include "support/environment.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::jvm {
namespace {

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::vector<fs::path> expand_class_path(std::string_view text, const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const std::string_view entry : split(text, ":")) {
    const fs::path path = fs::absolute(folder / entry).lexically_normal();
    if (path.filename() != "*") {
      paths.push_back(path);
      continue;
    }
    std::error_code missing;
    for (const auto& file : fs::directory_iterator(path.parent_path(), missing)) {
      if (file.path().extension() == ".jar") paths.push_back(file.path());
    }
  }
  return paths;
}

// Empty unless the file is a script.
std::string start_of_script(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return {};
  std::string text(64 << 10, '\0');
  text.resize(std::ifstream(path).read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  return text.starts_with("#!") || path.extension() == ".sh" ? text : std::string();
}

bool mentions_launcher(std::string_view script) {
  for (const std::string_view line : split(script, "\n")) {
    if (trim(line).starts_with('#')) continue;
    for (const std::string_view word : split(line, " \t\r;&|()\"'=")) {
      if (last_part(word) == "java") return true;
    }
  }
  return false;
}

}  // namespace

std::optional<JavaCommand> parse_java_command(const launch::Command& command) {
  const std::vector<std::string>& words = command.words;
  const auto launcher = std::ranges::find(words, "java", last_part);
  if (launcher == words.end()) return std::nullopt;
  if (!is_one_of(last_part(words.front()),
                 "java env taskset numactl nice chrt setarch timeout time ionice stdbuf nohup")) {
    return std::nullopt;
  }
  JavaCommand java{.launcher = static_cast<std::size_t>(launcher - words.begin())};
  std::string class_path = variable_of(command, "CLASSPATH");
  std::size_t at = java.launcher + 1;
  bool is_jar = false;
  for (; at < words.size() && (words[at].starts_with('-') || words[at].starts_with('@')); ++at) {
    const std::string_view option = words[at];
    is_jar |= option == "-jar";
    if (option.starts_with("--class-path=")) class_path = option.substr(option.find('=') + 1);
    if (is_one_of(option, "-cp -classpath --class-path") && at + 1 < words.size()) class_path = words[++at];
    if (is_one_of(option,
                  "-p --module-path --upgrade-module-path --add-modules --limit-modules --add-reads --add-exports "
                  "--add-opens --patch-module --enable-native-access --source")) {
      ++at;
    }
  }
  if (at < words.size()) (is_jar ? class_path : java.main_class) = words[at];
  java.first_argument = std::min(at + 1, words.size());
  java.class_path = expand_class_path(class_path.empty() ? "." : class_path, command.folder);
  return java;
}

bool runs_java(const launch::Command& command) {
  if (command.words.empty()) return false;
  if (parse_java_command(command)) return true;
  const bool is_shell = is_one_of(last_part(command.words.front()), "sh bash dash zsh");
  if (is_shell && command.words.size() > 2 && command.words[1] == "-c") return mentions_launcher(command.words[2]);
  return mentions_launcher(
      start_of_script(command.folder / command.words[is_shell && command.words.size() > 1 ? 1 : 0]));
}

launch::Command with_jvm_options(launch::Command command, const std::vector<std::string>& options) {
  if (const auto java = parse_java_command(command)) {
    command.words.insert(command.words.begin() + java->launcher + 1, options.begin(), options.end());
    return command;
  }
  // The JVM reads this variable with a shell's quotes, but without its backslashes.
  std::string value = variable_of(command, "JAVA_TOOL_OPTIONS");
  for (const std::string& option : options) value += fmt::format(" '{}'", replace_all(option, "'", "'\"'\"'"));
  command.environment["JAVA_TOOL_OPTIONS"] = trim(value);
  return command;
}

}  // namespace whyslow::jvm
