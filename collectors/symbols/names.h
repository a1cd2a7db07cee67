#pragma once

#include <string>
#include <string_view>
#include <vector>

// One name for each function, whichever compiler, symbol table or debug entry it comes from.
namespace whyslow::symbols {

inline constexpr std::string_view kLambda = "{lambda}";

// From a linker symbol of C, C++ or Rust: demangled and simplified, without its version or clone suffix.
std::string function_name(std::string_view symbol);

// From a qualified C++ name without a return type. Compilers and the demangler spell some parts differently, and those
// are left out: parameters, anonymous and inline namespaces, ABI tags, the numbers of lambdas, and template arguments
// unless they are a few plain types or numbers outside the standard library.
std::string simplified_name(std::string_view qualified);

// The name that all instances of a template share: "Table<int>::find" gives "Table::find".
std::string without_template_arguments(std::string_view name);

// Code that several functions share is named "first | second". A long list ends in "| ...".
inline constexpr std::string_view kOr = " | ";  // Not " or ", which names in Kotlin and JavaScript can hold.
std::string merged_name(std::vector<std::string> functions);
// The functions that such a name lists, or else the name itself.
std::vector<std::string> functions_in(std::string_view name);

inline bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z") || symbol.starts_with("_R"); }

}  // namespace whyslow::symbols
