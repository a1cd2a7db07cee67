#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::jvm {

// What the JIT compilers did. Methods are names in the trace's profile.
class Compilations {
 public:
  struct Call {
    std::uint64_t compilation = 0;
    bool inlined = false;
    StringId reason{};
    std::uint64_t site = 0;  // In the caller's bytecode.
  };

  void add_compilation(std::uint64_t id, StringId method, std::uint64_t level);
  void add_call(StringId caller, StringId callee, const Call& call);
  void add_sampled_site(StringId method, std::uint64_t site) { sampled_sites_.emplace(method, site); }

  // The highest tier at which the method was compiled by itself, or 0.
  std::uint64_t level_of(StringId method) const;
  // By method, the last optimising compilation that holds it, by itself or inlined.
  absl::flat_hash_map<StringId, std::uint64_t> newest_optimised_code() const;
  // By callee, the optimising compiler's last word. It says nothing of a call whose target it cannot predict.
  std::map<StringId, Call> optimised_calls_from(StringId caller) const;
  // The possible targets of the caller's virtual calls that were seen to run, and of which that compilation says
  // nothing.
  std::vector<StringId> unpredicted_callees(const Profile& names, StringId caller, std::uint64_t compilation) const;

  // Whether the method's hot calls lead into code of the JVM that the sampler cannot see, such as System.arraycopy.
  bool leads_to_stub(const Profile& names, StringId method, int depth = 0) const;
  // Whether its new arrays are copies, which are filled without being cleared.
  bool makes_copies(const Profile& names, StringId method) const;

 private:
  const Call* last_optimised(const std::vector<Call>& calls) const;

  absl::flat_hash_map<std::uint64_t, StringId> optimised_;  // The method of each optimising compilation.
  absl::flat_hash_map<StringId, std::uint64_t> level_of_method_;
  absl::flat_hash_map<StringId, std::map<StringId, std::vector<Call>>> calls_;
  std::set<std::pair<StringId, std::uint64_t>> sampled_sites_;
  mutable absl::flat_hash_map<std::pair<StringId, int>, bool> towards_stub_;
};

}  // namespace whyslow::jvm
