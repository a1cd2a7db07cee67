#include "workflows/measure/harness/command_words.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "collectors/symbols/elf_file.h"
#include "profilers/select/executable.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::harness {
namespace {

// These run the rest of their command line. Any other program may have the benchmark as a mere input file.
bool runs_its_arguments(const fs::path& program) {
  return is_one_of(program.filename().string(),
                   "env taskset numactl nice ionice chrt setarch timeout stdbuf time prlimit");
}

}  // namespace

StartedProgram started_program(const launch::Command& command) {
  for (std::size_t at = 0; at < command.words.size(); ++at) {
    fs::path path = profilers::find_executable(command.words[at], command).lexically_normal();
    if (!runs_its_arguments(command.words[at]) && (at == 0 || !path.empty())) return {at, std::move(path)};
  }
  return {};
}

bool program_holds(const fs::path& program, std::initializer_list<std::string_view> texts) {
  const auto file = symbols::ElfFile::open(program);
  // whyslow's own program holds every text that it looks for.
  if (std::error_code missing; !file || fs::equivalent(program, "/proc/self/exe", missing)) return false;
  return std::ranges::any_of(texts, [image = file->image()](std::string_view text) {
    return memmem(image.data(), image.size(), text.data(), text.size()) != nullptr;
  });
}

std::optional<std::string> option_value(std::span<const std::string> words, std::string_view option) {
  std::optional<std::string> value;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == option && at + 1 < words.size()) value = words[at + 1];
    if (words[at].starts_with(std::string(option) + '=')) value = words[at].substr(option.size() + 1);
  }
  return value;
}

void add_unless_given(std::vector<std::string>& words, const std::string& option, const std::string& value) {
  if (!option_value(words, option)) words.insert(words.end(), {option, value});
}

void remove_options(std::vector<std::string>& words, std::string_view options) {
  bool is_value = false;
  std::erase_if(words, [&](const std::string& word) {
    return std::exchange(is_value, !is_value && is_one_of(word, options)) ||
           is_one_of(word.substr(0, word.find('=')), options);
  });
}

void remove_operands(std::vector<std::string>& words, std::size_t first, std::string_view options) {
  std::vector<std::string> kept;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at < first || words[at].starts_with('-') || is_one_of(words[at - 1], options)) kept.push_back(words[at]);
  }
  words = std::move(kept);
}

std::string pattern_for_exactly(std::string_view text) {
  std::string pattern = "^";
  for (const char letter : text) {
    if (contains(".[\\()*+?{|^$", {&letter, 1})) pattern += '\\';
    pattern += letter;
  }
  return pattern + "$";
}

}  // namespace whyslow::harness
