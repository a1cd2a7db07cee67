#include "workflows/diagnose/explain/plain_name.h"

#include <re2/re2.h>

#include "collectors/symbols/names.h"
#include "support/text.h"

namespace whyslow::explain {
namespace {

// "fmt::v8::format" is "fmt::v7::format" after an upgrade.
std::string without_versioned_namespaces(std::string name) {
  static const RE2 versioned(R"(::(?:_?[vV]\d[\d_]*|__\d|__cxx11|lts_\d[\d_]*|\w*abi\w*_v\d[\d_]*)::)");
  while (RE2::Replace(&name, versioned, "::")) {
  }
  return name;
}

// Python's "parse.<listcomp>", Go's "words.Parse.func1" and Rust's "words::parse::{{closure}}".
std::string without_closure(std::string name) {
  static const RE2 closure(
      R"((?:\.<(?:lambda|genexpr|\w+comp)>|\.func\d[\d.]*|::\{\{closure\}\}|::\{closure#\d+\})+$)");
  RE2::Replace(&name, closure, "");
  return name;
}

// javac compiles a lambda in Parser.next to Parser.lambda$next$0.
std::string without_java_lambda(std::string name) {
  constexpr std::string_view kMark = "lambda$";
  const size_t at = name.find(kMark);
  if (at == std::string::npos) return name;
  name.erase(at, kMark.size());
  return name.substr(0, name.find('$', at));
}

}  // namespace

std::string plain_name(std::string_view function) {
  if (contains(function, symbols::kOr)) {
    std::vector<std::string> functions = symbols::functions_in(function);
    for (std::string& one : functions) one = plain_name(one);
    return symbols::merged_name(std::move(functions));
  }
  std::string name = without_closure(symbols::function_name(function));
  // Go's, Java's and Rust's names have brackets that are neither parameters nor template arguments.
  if (!contains(name, ".(") && !contains(name, ".<") && !name.starts_with('<')) {
    name = symbols::without_template_arguments(symbols::simplified_name(name));
  }
  name = trim(std::string_view(name).substr(0, name.find("::" + std::string(symbols::kLambda))));
  return name.empty() ? std::string(function) : without_java_lambda(without_versioned_namespaces(std::move(name)));
}

}  // namespace whyslow::explain
