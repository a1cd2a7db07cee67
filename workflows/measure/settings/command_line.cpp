#include "workflows/measure/settings/command_line.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/failure.h"
#include "support/text.h"

namespace whyslow {
namespace {

// Follows a shell's quoting, one character at a time.
class Quoting {
 public:
  // Whether the character is text. Quotes and backslashes that only quote are not.
  bool read(char character, char next) {
    was_escaped_ = std::exchange(escaping_, false);
    if (was_escaped_) return character != '\n';
    if (character == '\\' && (quote_ == 0 || (quote_ == '"' && contains("$`\"\\\n", {&next, 1})))) {
      escaping_ = true;
      return false;
    }
    if (quote_ == 0 ? character != '\'' && character != '"' : character != quote_) return true;
    quote_ = quote_ == 0 ? character : '\0';
    return false;
  }
  char quote() const { return quote_; }
  bool is_bare() const { return quote_ == 0 && !was_escaped_; }
  bool expands() const { return quote_ != '\'' && !was_escaped_; }

 private:
  char quote_ = 0;
  bool escaping_ = false;
  bool was_escaped_ = false;
};

std::string quoted_within(const std::string& value, char open_quote) {
  const std::string word = shell_line(std::span(&value, 1));
  return open_quote == 0 || word == value ? word : open_quote + word + open_quote;
}

std::string fill(const std::string& text, const ParameterValues& values, bool is_script) {
  std::string filled;
  Quoting quoting;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // In a script, ${NAME} is the shell's own.
    const bool opens = text[at] == '{' && !(is_script && at > 0 && text[at - 1] == '$');
    const std::size_t close = opens ? text.find('}', at) : std::string::npos;
    const auto value = close == std::string::npos ? values.end() : values.find(text.substr(at + 1, close - at - 1));
    if (value == values.end()) {
      quoting.read(text[at], text[at + 1]);
      filled += text[at];
    } else {
      filled += is_script ? quoted_within(value->second, quoting.quote()) : value->second;
      at = close;
    }
  }
  return filled;
}

void fill_words(std::vector<std::string>& words, const ParameterValues& values) {
  const bool runs_shell = words.size() > 2 && words[0].ends_with("sh") && words[1] == "-c";
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = fill(words[i], values, runs_shell && i == 2);
}

bool is_assignment(std::string_view word) {
  const auto name_end = std::ranges::find_if(word, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return name_end != word.begin() && name_end != word.end() && *name_end == '=';
}

bool uses(const Benchmark& benchmark, const Parameter& parameter) {
  const Benchmark filled = with_values(benchmark, {{parameter.name, "0"}});
  return filled.command != benchmark.command || filled.base_command != benchmark.base_command ||
         filled.setup != benchmark.setup || filled.check != benchmark.check || filled.cleanup != benchmark.cleanup;
}

}  // namespace

std::vector<std::string> parse_command(std::string_view line) {
  const std::string text(trim(line));
  std::vector<std::string> words;
  Quoting quoting;
  bool in_word = false;
  bool needs_shell = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view character(&text[at], 1);
    const bool is_text = quoting.read(text[at], text[at + 1]);
    const bool is_bare = is_text && quoting.is_bare();
    needs_shell = needs_shell ||
                  (is_bare && (contains("|&;<>()*?\n", character) || (!in_word && contains("~#", character)))) ||
                  (quoting.expands() && contains("$`", character));
    const bool separates = is_bare && contains(kSpaces, character);
    const bool continues_line = !is_text && (character == "\n" || text.compare(at, 2, "\\\n") == 0);
    if (continues_line) continue;
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (is_text && !separates) words.back() += character;
  }
  if (quoting.quote() != 0)
    throw Failure(fmt::format("the command {} has a {} that is never closed", text, quoting.quote()));
  if (words.empty()) throw Failure("the command is empty");
  if (needs_shell) return {"/bin/sh", "-c", text};
  if (is_assignment(words.front())) words.insert(words.begin(), "env");
  return words;
}

void keep_where_used(std::vector<Benchmark>& benchmarks, const Parameter& shared) {
  const auto is_user = [&](const Benchmark& benchmark) { return uses(benchmark, shared); };
  if (std::ranges::none_of(benchmarks, is_user)) return;
  for (Benchmark& benchmark : benchmarks) {
    if (!is_user(benchmark)) std::erase_if(benchmark.params, [&](const auto& own) { return own.name == shared.name; });
  }
}

std::vector<ParameterValues> combinations_of(const Benchmark& benchmark) {
  constexpr std::size_t kMostCombinations = 10'000;
  std::vector<ParameterValues> combinations(1);
  for (const Parameter& parameter : benchmark.params) {
    if (!uses(benchmark, parameter)) {
      throw Failure(fmt::format(
          "the parameter {0} is not used: write {{{0}}} in the command, set-up, check or clean-up", parameter.name));
    }
    if (combinations.size() * parameter.values.size() > kMostCombinations) {
      throw Failure(fmt::format("the parameters make more than {} cases: give fewer values", kMostCombinations));
    }
    for (const ParameterValues& shorter : std::exchange(combinations, {})) {
      for (const std::string& value : parameter.values) combinations.emplace_back(shorter)[parameter.name] = value;
    }
  }
  return combinations;
}

Benchmark with_values(Benchmark benchmark, const ParameterValues& values) {
  benchmark.params = {};  // Each case keeps its own copy of the rest.
  fill_words(benchmark.command, values);
  fill_words(benchmark.base_command, values);
  for (std::string* script : {&benchmark.setup, &benchmark.check, &benchmark.cleanup}) {
    *script = fill(*script, values, true);
  }
  return benchmark;
}

}  // namespace whyslow
