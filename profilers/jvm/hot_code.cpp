#include "profilers/jvm/hot_code.h"

#include <fmt/core.h>

#include <set>

#include "support/text.h"
#include "support/words.h"

namespace whyslow::jvm {
namespace {

// Parts of the sampled time.
constexpr double kHotCallShare = 0.005;
constexpr double kHotBodyShare = 0.05;
constexpr std::uint64_t kTrivialLevel = 1;  // Where an accessor ends, since no compiler can improve it.
constexpr const char* kOptimised = "fully optimised";
constexpr const char* kVirtual = "not inlined: a virtual call with many targets";

struct CallHeat {
  double inlined = 0;
  double called = 0;
};

struct MethodHeat {
  double total = 0;
  double own = 0;  // In its own bytecode.
  std::map<StringId, CallHeat> callees;
};

std::map<StringId, MethodHeat> heat_of(const Trace& trace, const absl::flat_hash_map<StackId, double>& sampled_cpu) {
  double all = 0;
  for (const auto& [leaf, cpu] : sampled_cpu) all += cpu;
  std::map<StringId, MethodHeat> methods;
  for (const auto& [leaf, cpu] : sampled_cpu) {
    if (cpu <= 0 || leaf == StackId::root) continue;
    std::set<StringId> on_stack;
    const Frame* callee = nullptr;
    for (StackId stack = leaf; stack != StackId::root; stack = trace.stacks.node(stack).parent) {
      const Frame& frame = trace.stacks.frame(trace.stacks.node(stack).frame);
      MethodHeat& method = methods[frame.function];
      if (on_stack.insert(frame.function).second) method.total += cpu / all;
      if (callee != nullptr) {
        CallHeat& call = method.callees[callee->function];
        (callee->inlined ? call.inlined : call.called) += cpu / all;
      } else if (!trace.is_native(leaf)) {
        method.own += cpu / all;
      }
      callee = &frame;
    }
  }
  return methods;
}

bool is_plumbing(std::string_view method) {
  return contains(method, "_jmhTest.") || method.starts_with("java.lang.invoke.");
}

// These may have been compiled before the recording began.
bool is_of_the_jdk(std::string_view method) { return starts_with_any(method, {"java.", "jdk.", "sun."}); }

class DecisionList {
 public:
  explicit DecisionList(const Trace& trace) : trace_(trace), newest_(trace.compilations.newest_optimised_code()) {}

  void add(StringId method, const MethodHeat& heat) {
    if (is_plumbing(name(method)) || contains(name(method), "$$Lambda")) return;
    const std::uint64_t level = trace_.compilations.level_of(method);
    if (newest_.contains(method)) {
      decisions_[name(method)] = kOptimised;
      add_calls(method, heat);
    } else if (heat.own < kHotBodyShare || (level == kTrivialLevel && !newest_.empty())) {
      return;
    } else if (level > 0) {
      decisions_[name(method)] = "compiled by C1 only";
    } else if (!is_of_the_jdk(name(method))) {
      decisions_[name(method)] = "never compiled";
    }
  }

  Decisions take() { return std::move(decisions_); }

 private:
  std::string name(StringId method) const { return std::string(trace_.stacks.text(method)); }

  void decide(StringId caller, StringId callee, std::string decision) {
    if (is_plumbing(name(callee))) return;
    decisions_[fmt::format("the call from {} to {}", name(caller), name(callee))] = std::move(decision);
  }

  void add_calls(StringId caller, const MethodHeat& heat) {
    const auto reported = trace_.compilations.optimised_calls_from(caller);
    std::map<std::pair<std::uint64_t, std::uint64_t>, int> targets;
    for (const auto& [callee, call] : reported) ++targets[{call.compilation, call.site}];
    for (const auto& [callee, call] : reported) {
      if (!call.inlined) continue;
      const bool shares_site = targets[{call.compilation, call.site}] > 1;
      if (shares_site && heat.total < kHotBodyShare) continue;
      decisions_[name(callee)] = kOptimised;
      decide(caller, callee, shares_site ? "inlined as one of two targets" : "inlined");
    }
    for (const auto& [callee, seen] : heat.callees) {
      if (seen.called < kHotCallShare) continue;
      const auto call = reported.find(callee);
      if (call != reported.end() && !call->second.inlined) {
        decide(caller, callee, "not inlined: " + name(call->second.reason));
      } else if (seen.called > seen.inlined && (call == reported.end() || call->second.compilation < newest_[caller])) {
        // No event tells of it, but the samples show the call and the newest code has no word on it.
        decide(caller, callee, kVirtual);
      }
    }
    if (heat.own < kHotBodyShare) return;
    // The sampler seldom catches a short callee, and drops what falls into the dispatch.
    for (const StringId callee : trace_.compilations.unpredicted_callees(trace_.stacks, caller, newest_[caller])) {
      const auto call = reported.find(callee);
      if (call == reported.end() || call->second.compilation < newest_[caller]) decide(caller, callee, kVirtual);
    }
  }

  const Trace& trace_;
  absl::flat_hash_map<StringId, std::uint64_t> newest_;
  Decisions decisions_;
};

}  // namespace

Decisions decisions_in(const Trace& trace, const absl::flat_hash_map<StackId, double>& sampled_cpu) {
  DecisionList list(trace);
  for (const auto& [method, heat] : heat_of(trace, sampled_cpu)) list.add(method, heat);
  return list.take();
}

}  // namespace whyslow::jvm
