#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whyslow::jvm {

// What the JIT made of a run's hot code, by subject, such as "Parser.next" or "the call from Parser.next to
// Lexer.peek". A value may end in a colon and a reason.
using Decisions = std::map<std::string, std::string>;

// Sentences on the subjects on which each group of runs mostly agrees, and the two groups differ. The names are such as
// "the slow runs" or "the base".
std::vector<std::string> differing_decisions(std::span<const Decisions> first, std::string_view first_name,
                                             std::span<const Decisions> second, std::string_view second_name);

}  // namespace whyslow::jvm
