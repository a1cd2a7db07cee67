#include "profilers/runtimes/python_traceback.h"

#include <re2/re2.h>

#include <fstream>

#include "collectors/profile/capture.h"
#include "collectors/profile/languages.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::runtimes {
namespace {

void append_utf8(std::string& text, char32_t code) {
  // Python holds a byte of a file name that is no UTF-8 as one of these surrogates.
  if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) return text.push_back(static_cast<char>(code));
  const int further = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xff80 >> further | code >> 6 * further));
  for (int left = further - 1; left >= 0; --left) text.push_back(static_cast<char>(0x80 | (code >> 6 * left & 0x3f)));
}

// Anything but printable ASCII is written as \xe9, \u20ac or \U0001f600.
std::string unescaped(std::string_view escaped) {
  std::string text;
  while (!escaped.empty()) {
    const size_t digits = escaped.starts_with("\\x")   ? 2
                          : escaped.starts_with("\\u") ? 4
                                                       : 8 * escaped.starts_with("\\U");
    const auto code = digits > 0 ? parse_number<std::uint32_t>(escaped.substr(2, digits), 16) : std::nullopt;
    code ? append_utf8(text, *code) : text.push_back(escaped.front());
    escaped.remove_prefix(std::min(code ? digits + 2 : 1, escaped.size()));
  }
  return text;
}

struct Definition {
  std::string name;
  std::uint32_t line = 0;
};

// The classes and functions around a line, and the one that starts on it, innermost first.
std::vector<Definition> definitions_around(const std::vector<std::string>& lines, std::uint32_t line) {
  static const RE2 definition(R"(\s*(?:async\s+def|def|class)\s+([^\s(:\[]+).*)");
  std::vector<Definition> found;
  size_t indentation = std::string::npos;
  for (std::uint32_t number = line <= lines.size() ? line : 0; number > 0 && indentation > 0; --number) {
    const std::string& text = lines[number - 1];
    const size_t own = text.find_first_not_of(" \t");
    if (std::string name; own < indentation && RE2::FullMatch(text, definition, &name)) {
      found.push_back({name, number});
      indentation = own;
    } else if (number == line) {
      indentation = own;
    }
  }
  return found;
}

}  // namespace

const std::vector<std::string>& TracebackReader::lines_of(const std::string& file) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  if (std::error_code unreadable; is_new && file.starts_with('/') && fs::is_regular_file(file, unreadable)) {
    std::ifstream source(file);
    for (std::string line; std::getline(source, line);) entry->second.push_back(line);
  }
  return entry->second;
}

Frame TracebackReader::frame_of(const std::string& file, std::uint32_t line, std::string name, Profile& profile) {
  std::uint32_t start_line = 0;
  if (name == "<module>") {
    name = file.starts_with('<') ? file : '<' + fs::path(file).filename().string() + '>';
  } else {
    const std::vector<Definition> around = definitions_around(lines_of(file), line);
    // A lambda or comprehension has no definition of its own.
    auto outer = name.starts_with('<') ? around.begin() : std::ranges::find(around, name, &Definition::name);
    if (outer != around.end() && !name.starts_with('<')) start_line = outer++->line;
    for (; outer != around.end(); ++outer) name.insert(0, outer->name + '.');
  }
  return {.function = profile.intern(name),
          .file = profile.intern(fs::path(file).lexically_normal().string()),
          .module = profile.intern(languages::kPython),
          .line = line,
          .start_line = start_line};
}

StackId TracebackReader::read(std::string_view traceback, Profile& profile) {
  static const RE2 call(R"re(  File "(.*)", line (?:(\d{1,9})|\S+) in (.+))re");
  const std::vector<std::string_view> lines = split(traceback, "\n");
  StackId stack = StackId::root;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    auto known = frames_.find(std::string(*line));
    if (std::string file, number, name; known == frames_.end() && RE2::FullMatch(*line, call, &file, &number, &name)) {
      const Frame frame =
          frame_of(unescaped(file), parse_number<std::uint32_t>(number).value_or(0), unescaped(name), profile);
      known = frames_.emplace(*line, profile.intern(frame)).first;
    }
    if (known != frames_.end()) stack = profile.push(stack, known->second);
    if (*line == "  ...")
      stack = profile.push(stack, profile.intern(Frame{.function = profile.intern(kTruncatedFrame)}));
  }
  return stack;
}

}  // namespace whyslow::runtimes
