#include "collectors/symbols/names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

#include "support/text.h"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares its own, which clashes with the C library's.
#include <libiberty/demangle.h>

namespace whyslow::symbols {
namespace {

constexpr std::size_t kLongestArguments = 48;
constexpr std::size_t kLongestSymbol = 10'000;
constexpr std::string_view kFurtherFunctions = "...";
constexpr std::string_view kAnonymousNamespace = "(anonymous namespace)::";

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Just past the bracket that closes the one at `open`. Angle brackets inside others may be comparisons.
std::size_t end_of_group(std::string_view text, std::size_t open) {
  int angles = 0;
  int others = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '(' || c == '[' || c == '{') ++others;
    if (c == ')' || c == ']' || c == '}') --others;
    if (others == 0 && c == '<') ++angles;
    if (others == 0 && c == '>') --angles;
    if (others <= 0 && angles <= 0) return at + 1;
  }
  return text.size();
}

// The length of "operator<<" or the like at the start of `text`; 0 where there is none.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kKeyword = "operator";
  if (!text.starts_with(kKeyword)) return 0;
  const std::string_view rest = text.substr(kKeyword.size());
  for (const std::string_view sign : {"()", "[]", " new[]", " delete[]", "<=>", "<<=", "<<", "<=", "<"}) {
    if (rest.starts_with(sign)) return kKeyword.size() + sign.size();
  }
  const std::size_t signs = std::min(rest.find_first_not_of("+-*/%^&|~!=>,"), rest.size());
  return signs == 0 ? 0 : kKeyword.size() + signs;
}

// "long unsigned int" and "unsigned long" are one type, as are "const T*" and "T const*".
std::optional<std::string> plain_type(std::string_view type) {
  std::string sign;
  std::string size;
  std::string base;
  for (const std::string_view word : split(type, " *&")) {
    if (!std::ranges::all_of(word, [](char c) { return is_word_character(c) || c == ':'; })) return std::nullopt;
    if (word == "unsigned" || word == "signed") {
      sign = std::string(word) + ' ';
    } else if (word == "long" || word == "short") {
      size += std::string(word) + ' ';
    } else if (word != "const" && word != "volatile") {
      base = word;
    }
  }
  std::string plain(trim(sign + size + (base == "int" && !size.empty() ? "" : base)));
  std::ranges::copy_if(type, std::back_inserter(plain), [](char c) { return c == '*' || c == '&'; });
  return plain;
}

std::optional<std::string> plain_argument(std::string_view argument) {
  if (argument.starts_with('(') && !argument.starts_with("(char)")) argument.remove_prefix(end_of_group(argument, 0));
  if (argument.empty() || argument.starts_with('&')) return std::nullopt;
  if (const auto number = argument.substr(0, argument.find_last_not_of("ul") + 1);
      parse_number<long>(number) || parse_number<unsigned long>(number)) {
    return std::string(number);
  }
  return plain_type(argument);
}

// `list` has its angle brackets. Empty unless every argument is plain.
std::string plain_arguments(std::string_view list) {
  if (list.size() < 2) return {};
  const std::string inner = replace_all(std::string(list.substr(1, list.size() - 2)), "main()::", "main::");
  std::string plain;
  for (const std::string_view argument : split(inner, ",")) {
    // gcc's debug information has no trace of "typename = void".
    if (trim(argument).empty() || trim(argument) == "void") continue;
    const auto spelled = plain_argument(trim(argument));
    if (!spelled) return {};
    plain += (plain.empty() ? "<" : ", ") + *spelled;
  }
  return plain.empty() || plain.size() > kLongestArguments ? "" : plain + '>';
}

struct NamePart {
  std::string word;
  std::string_view arguments;
};

std::vector<NamePart> parts_of_name(std::string_view name) {
  std::vector<NamePart> parts(1);
  bool after_parameters = false;
  for (std::size_t at = 0; at < name.size();) {
    NamePart& part = parts.back();
    const std::string_view rest = name.substr(at);
    std::size_t length = part.word.empty() || part.word.ends_with(' ') ? operator_length(rest) : 0;
    if (length > 0) {
      part.word += rest.substr(0, length);
    } else if (rest.starts_with("::")) {
      length = 2;
      after_parameters = false;
      parts.emplace_back();
    } else if (contains("<([{", rest.substr(0, 1))) {
      length = end_of_group(rest, 0);
      if (rest[0] == '<') part.arguments = rest.substr(0, length);
      if (rest[0] == '{') part.word += rest.substr(0, length);
      if (rest.starts_with("[]")) part.word += "[]";
      after_parameters |= rest[0] == '(';
    } else {
      length = 1;
      if (!after_parameters) part.word += rest[0];
    }
    at += length;
  }
  for (NamePart& part : parts) part.word = replace_all(std::string(trim(part.word)), " []", "[]");
  return parts;
}

bool is_closure(std::string_view word) {
  return word.starts_with("{lambda") || word.starts_with("{unnamed type") || word.starts_with("$_") ||
         word.starts_with("._anon_");
}

std::string join_name(std::string_view qualified, bool keep_arguments) {
  const std::string name = replace_all(std::string(qualified), kAnonymousNamespace, "");
  std::vector<NamePart> parts = parts_of_name(name);
  const bool standard = parts[0].word == "std" || parts[0].word == "__gnu_cxx";
  std::string joined;
  for (NamePart& part : parts) {
    if (standard && (part.word == "__cxx11" || part.word == "__1" || part.word == "_V2")) continue;
    if (joined.ends_with(kLambda)) {
      if (part.word == "operator()") continue;
      if (part.word.starts_with('~')) part.word = "~";
    }
    if (joined == "std" && part.word == "basic_string" && part.arguments.starts_with("<char,")) part.word = "string";
    if (!joined.empty()) joined += "::";
    joined += is_closure(part.word) ? kLambda : part.word;
    if (!keep_arguments || standard) continue;
    const std::string arguments = plain_arguments(part.arguments);
    if (!arguments.empty() && joined.ends_with('<')) joined += ' ';
    joined += arguments;
  }
  return joined;
}

std::string_view without_clone_suffix(std::string_view symbol) {
  for (const std::string_view suffix : {".cold", ".isra.", ".part.", ".constprop.", ".lto_priv.", ".llvm.", ".__uniq.",
                                        ".localalias", ".specialized.", "._omp_fn."}) {
    symbol = symbol.substr(0, symbol.find(suffix));
  }
  // LLVM numbers static functions of the same name when it links them together.
  const std::size_t dot = symbol.rfind('.');
  if (dot != std::string_view::npos && dot > 0 && parse_number<unsigned>(symbol.substr(dot + 1))) {
    symbol = symbol.substr(0, dot);
  }
  return symbol;
}

void append_demangled(const char* piece, std::size_t size, void* text) {
  static_cast<std::string*>(text)->append(piece, size);
}

}  // namespace

std::string simplified_name(std::string_view qualified) { return join_name(qualified, true); }

std::string without_template_arguments(std::string_view name) {
  // Rust's "<T as Trait>::method" and Java's "<init>" are not templates.
  if (!contains(name, "<") || name.starts_with('<') || contains(name, ".<")) return std::string(name);
  return join_name(name, false);
}

std::string merged_name(std::vector<std::string> functions) {
  constexpr std::size_t kMostListed = 6;  // Hundreds of trivial functions can be one.
  std::ranges::sort(functions);
  functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
  if (functions.size() > kMostListed) {
    functions.resize(kMostListed);
    functions.emplace_back(kFurtherFunctions);
  }
  std::string name;
  for (const std::string& function : functions) name.append(name.empty() ? "" : kOr).append(function);
  return name;
}

std::vector<std::string> functions_in(std::string_view name) {
  std::vector<std::string> functions;
  for (std::size_t end = 0; (end = name.find(kOr)) != std::string_view::npos; name.remove_prefix(end + kOr.size()))
    functions.emplace_back(name.substr(0, end));
  if (functions.empty() || name != kFurtherFunctions) functions.emplace_back(name);
  return functions;
}

std::string function_name(std::string_view symbol) {
  std::string bare(without_clone_suffix(symbol.substr(0, symbol.find('@'))));
  if (!is_mangled(bare)) return bare;
  std::string demangled;
  // Rust's legacy symbols are valid C++ symbols too, so Rust goes first.
  if (rust_demangle_callback(bare.c_str(), DMGL_NO_OPTS, append_demangled, &demangled) != 0) return demangled;
  demangled.clear();
  // By itself the demangler refuses more than 1,024 characters, to spare small stacks. It needs some 300 bytes for
  // each.
  const int options = DMGL_ANSI | (bare.size() <= kLongestSymbol ? DMGL_NO_RECURSE_LIMIT : 0);
  if (cplus_demangle_v3_callback(bare.c_str(), options, append_demangled, &demangled) == 0) return bare;
  return simplified_name(demangled);
}

}  // namespace whyslow::symbols
