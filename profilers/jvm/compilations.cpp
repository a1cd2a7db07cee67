#include "profilers/jvm/compilations.h"

#include <algorithm>

#include "support/words.h"

namespace whyslow::jvm {
namespace {

constexpr std::uint64_t kOptimisingLevel = 4;
constexpr int kLongestWayToStub = 6;
constexpr std::string_view kVirtualInC1 = "no static binding";

// Methods that HotSpot replaces with a call into generated assembly or into its runtime.
bool runs_in_stub(std::string_view method) {
  // clang-format off
  constexpr std::string_view kPrefixes[] = {
      "java.lang.System.arraycopy", "java.lang.System.nanoTime", "java.lang.System.currentTimeMillis",
      "java.lang.Object.clone", "java.util.Arrays.copyOf", "java.util.Arrays.fill", "java.lang.Math.pow",
      "java.lang.Math.exp", "java.lang.Math.log", "java.lang.Math.sin", "java.lang.Math.cos", "java.lang.Math.tan",
      "java.util.zip.CRC32.update", "java.util.zip.CRC32C.update", "java.util.zip.Adler32.update",
      "java.math.BigInteger.multiplyToLen", "java.math.BigInteger.squareToLen", "java.math.BigInteger.montgomery",
      "java.util.Base64$Encoder.encodeBlock", "java.util.Base64$Decoder.decodeBlock",
      "jdk.internal.misc.Unsafe.copyMemory", "jdk.internal.misc.Unsafe.setMemory",
      "jdk.internal.util.ArraysSupport.vectorizedMismatch", "sun.security.provider.DigestBase.engineUpdate",
      "com.sun.crypto.provider.CipherCore.", "com.sun.crypto.provider.GaloisCounterMode"};
  // clang-format on
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return method.starts_with(prefix); });
}

std::string_view without_class(std::string_view method) { return method.substr(method.rfind('.') + 1); }

}  // namespace

void Compilations::add_compilation(std::uint64_t id, StringId method, std::uint64_t level) {
  if (level == kOptimisingLevel) optimised_[id] = method;
  level_of_method_[method] = std::max(level_of_method_[method], level);
}

void Compilations::add_call(StringId caller, StringId callee, const Call& call) {
  calls_[caller][callee].push_back(call);
}

std::uint64_t Compilations::level_of(StringId method) const {
  const auto found = level_of_method_.find(method);
  return found == level_of_method_.end() ? 0 : found->second;
}

const Compilations::Call* Compilations::last_optimised(const std::vector<Call>& calls) const {
  const Call* last = nullptr;
  for (const Call& call : calls) {
    if (!optimised_.contains(call.compilation)) continue;
    // Of several sites in one compilation, the cold ones are never inlined.
    if (last == nullptr || std::pair(call.compilation, call.inlined) > std::pair(last->compilation, last->inlined)) {
      last = &call;
    }
  }
  return last;
}

std::map<StringId, Compilations::Call> Compilations::optimised_calls_from(StringId caller) const {
  std::map<StringId, Call> last;
  if (const auto callees = calls_.find(caller); callees != calls_.end()) {
    for (const auto& [callee, calls] : callees->second) {
      if (const Call* call = last_optimised(calls)) last[callee] = *call;
    }
  }
  return last;
}

std::vector<StringId> Compilations::unpredicted_callees(const Profile& names, StringId caller,
                                                        std::uint64_t compilation) const {
  const auto callees = calls_.find(caller);
  if (callees == calls_.end()) return {};
  std::map<std::uint64_t, StringId> declared_at_site;
  std::set<std::uint64_t> predicted;
  for (const auto& [callee, calls] : callees->second) {
    for (const Call& call : calls) {
      if (call.compilation == compilation) predicted.insert(call.site);
      if (names.text(call.reason) == kVirtualInC1) declared_at_site[call.site] = callee;
    }
  }
  std::vector<StringId> targets;
  for (const auto& [site, declared] : declared_at_site) {
    if (predicted.contains(site) || !sampled_sites_.contains({caller, site})) continue;
    for (const auto& [method, level] : level_of_method_) {
      if (without_class(names.text(method)) == without_class(names.text(declared))) targets.push_back(method);
    }
  }
  return targets;
}

absl::flat_hash_map<StringId, std::uint64_t> Compilations::newest_optimised_code() const {
  absl::flat_hash_map<StringId, std::uint64_t> newest;
  const auto note = [&](StringId method, std::uint64_t id) { newest[method] = std::max(newest[method], id); };
  for (const auto& [id, method] : optimised_) note(method, id);
  for (const auto& [caller, callees] : calls_) {
    for (const auto& [callee, calls] : callees) {
      for (const Call& call : calls) {
        if (call.inlined && optimised_.contains(call.compilation)) note(callee, call.compilation);
      }
    }
  }
  return newest;
}

bool Compilations::makes_copies(const Profile& names, StringId method) const {
  const auto copies = [&](StringId callee) {
    return starts_with_any(names.text(callee), {"java.lang.Object.clone", "java.util.Arrays.copyOf"});
  };
  const auto callees = calls_.find(method);
  return copies(method) ||
         (callees != calls_.end() &&
          std::ranges::any_of(callees->second, copies, [](const auto& entry) { return entry.first; }));
}

bool Compilations::leads_to_stub(const Profile& names, StringId method, int depth) const {
  if (runs_in_stub(names.text(method))) return true;
  const auto callees = calls_.find(method);
  if (depth == kLongestWayToStub || callees == calls_.end()) return false;
  if (const auto known = towards_stub_.find({method, depth}); known != towards_stub_.end()) return known->second;
  const bool leads = std::ranges::any_of(callees->second, [&](const auto& entry) {
    const auto& [callee, calls] = entry;
    // JMH reads the clock around its loop, not in it.
    if (runs_in_stub(names.text(callee))) return !names.text(method).ends_with("_jmhStub");
    // Only C1 reports calls to intrinsics, and only C2 leaves out the calls that never ran.
    return callee != method && last_optimised(calls) != nullptr && leads_to_stub(names, callee, depth + 1);
  });
  return towards_stub_[{method, depth}] = leads;
}

}  // namespace whyslow::jvm
