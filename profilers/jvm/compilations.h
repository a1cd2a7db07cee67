#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::jvm {

// By subject, such as "Parser.next" or "Parser.next calls Lexer.peek". A value may end in a colon and a reason.
using Decisions = std::map<std::string, std::string>;

// What the JIT compilers did. Methods are names in the trace's profile.
class Compilations {
 public:
  struct Call {
    std::uint64_t compilation = 0;
    bool inlined = false;
    StringId reason{};
  };

  void add_compilation(std::uint64_t id, StringId method, std::uint64_t level);
  void add_call(StringId caller, StringId callee, const Call& call);

  // The highest tier of each hot method, and the optimising compiler's last word on each call between two of them.
  Decisions decisions(const Profile& names, const std::function<bool(StringId)>& is_hot) const;

  // Whether the method's hot calls lead into code of the JVM that the sampler cannot see, such as System.arraycopy.
  // If so, the callees on the way there, as far as there is only one way.
  std::optional<std::vector<StringId>> way_to_stub(const Profile& names, StringId method) const;

 private:
  const Call* last_optimised(const std::vector<Call>& calls) const;
  std::vector<StringId> callees_towards_stub(const Profile& names, StringId method, int depth) const;

  absl::flat_hash_map<std::uint64_t, std::uint64_t> level_of_compilation_;
  absl::flat_hash_map<StringId, std::uint64_t> level_of_method_;
  absl::flat_hash_map<StringId, std::map<StringId, std::vector<Call>>> calls_;
  mutable absl::flat_hash_map<std::pair<StringId, int>, std::vector<StringId>> towards_stub_;
};

// Sentences on the decisions in which all runs of one group agree, and differ from all of the other. The names are
// such as "the slow forks" or "the base".
std::vector<std::string> differing_decisions(std::span<const Decisions> first, std::string_view first_name,
                                             std::span<const Decisions> second, std::string_view second_name);

}  // namespace whyslow::jvm
