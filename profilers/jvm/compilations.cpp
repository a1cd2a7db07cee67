#include "profilers/jvm/compilations.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::uint64_t kOptimisingLevel = 4;
constexpr int kLongestWayToStub = 6;
constexpr std::size_t kMostDecisionsShown = 8;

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

std::string_view without_reason(std::string_view decision) { return decision.substr(0, decision.find(':')); }

// Empty unless most runs made the decision, and all of those alike.
std::string_view agreed_decision(std::span<const Decisions> runs, const std::string& subject) {
  std::string_view agreed;
  std::size_t votes = 0;
  for (const Decisions& run : runs) {
    const auto found = run.find(subject);
    if (found == run.end()) continue;
    if (votes++ > 0 && without_reason(agreed) != without_reason(found->second)) return {};
    agreed = found->second;
  }
  return 2 * votes > runs.size() ? agreed : std::string_view();
}

std::string in_words(std::string_view decision) {
  const std::string_view what = without_reason(decision);
  return what == decision ? std::string(what) : fmt::format("{} ({})", what, trim(decision.substr(what.size() + 1)));
}

}  // namespace

void Compilations::add_compilation(std::uint64_t id, StringId method, std::uint64_t level) {
  level_of_compilation_[id] = level;
  level_of_method_[method] = std::max(level_of_method_[method], level);
}

void Compilations::add_call(StringId caller, StringId callee, const Call& call) {
  calls_[caller][callee].push_back(call);
}

const Compilations::Call* Compilations::last_optimised(const std::vector<Call>& calls) const {
  const Call* last = nullptr;
  for (const Call& call : calls) {
    const auto level = level_of_compilation_.find(call.compilation);
    if (level == level_of_compilation_.end() || level->second != kOptimisingLevel) continue;
    // Of several sites in one compilation, the cold ones are never inlined.
    if (last == nullptr || std::pair(call.compilation, call.inlined) > std::pair(last->compilation, last->inlined)) {
      last = &call;
    }
  }
  return last;
}

Decisions Compilations::decisions(const Profile& names, const std::function<bool(StringId)>& is_hot) const {
  Decisions decided;
  const auto note_tier = [&](StringId method, bool optimised) {
    std::string& tier = decided[std::string(names.text(method))];
    if (optimised || tier.empty()) tier = optimised ? "fully optimised" : "compiled by C1 only";
  };
  for (const auto& [method, level] : level_of_method_) {
    if (is_hot(method)) note_tier(method, level == kOptimisingLevel);
  }
  for (const auto& [caller, callees] : calls_) {
    for (const auto& [callee, calls] : callees) {
      const Call* call = is_hot(caller) && is_hot(callee) ? last_optimised(calls) : nullptr;
      if (call == nullptr) continue;
      if (call->inlined) note_tier(callee, true);
      decided[fmt::format("the call from {} to {}", names.text(caller), names.text(callee))] =
          call->inlined ? "inlined" : fmt::format("not inlined: {}", names.text(call->reason));
    }
  }
  return decided;
}

std::vector<StringId> Compilations::callees_towards_stub(const Profile& names, StringId method, int depth) const {
  const auto callees = calls_.find(method);
  if (depth == 0 || callees == calls_.end()) return {};
  if (const auto known = towards_stub_.find({method, depth}); known != towards_stub_.end()) return known->second;
  std::vector<StringId> found;
  for (const auto& [callee, calls] : callees->second) {
    // JMH reads the clock around its loop, not in it.
    if (names.text(method).ends_with("_jmhStub") && runs_in_stub(names.text(callee))) continue;
    // Only C1 reports calls to intrinsics, and only C2 leaves out the calls that never ran.
    const bool was_hot = callee != method && last_optimised(calls) != nullptr;
    if (runs_in_stub(names.text(callee)) || (was_hot && !callees_towards_stub(names, callee, depth - 1).empty())) {
      found.push_back(callee);
    }
  }
  return towards_stub_[{method, depth}] = found;
}

std::optional<std::vector<StringId>> Compilations::way_to_stub(const Profile& names, StringId method) const {
  std::vector<StringId> way;
  for (int depth = kLongestWayToStub; !runs_in_stub(names.text(method)); --depth) {
    const std::vector<StringId> next = callees_towards_stub(names, method, depth);
    if (next.empty()) return std::nullopt;
    if (next.size() > 1) break;
    method = way.emplace_back(next.front());
  }
  return way;
}

std::vector<std::string> differing_decisions(std::span<const Decisions> first, std::string_view first_name,
                                             std::span<const Decisions> second, std::string_view second_name) {
  Decisions subjects;
  for (const Decisions& run : first) subjects.insert(run.begin(), run.end());
  std::vector<std::string> sentences;
  for (const auto& [subject, unused] : subjects) {
    const std::string_view one = agreed_decision(first, subject);
    const std::string_view other = agreed_decision(second, subject);
    if (one.empty() || other.empty() || without_reason(one) == without_reason(other)) continue;
    sentences.push_back(fmt::format("JIT: {} was {} in {}, and {} in {}.", subject, in_words(one), first_name,
                                    in_words(other), second_name));
  }
  if (const std::size_t count = sentences.size(); count > kMostDecisionsShown + 1) {
    sentences.resize(kMostDecisionsShown);
    sentences.push_back(fmt::format("JIT: {} more decisions differ.", count - kMostDecisionsShown));
  }
  return sentences;
}

}  // namespace whyslow::jvm
