#include "workflows/explain/mechanism.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.h"
#include "workflows/explain/transfers.h"
#include "workflows/explain/wording.h"

namespace whyslow::explain {
namespace {

// Even a machine that faults in every page fills memory faster than this.
constexpr double kLeastBytesFilledPerNanosecond = 0.2;

constexpr double kLeastBytesAllocatedPerNanosecond = 1;
constexpr double kLeastTellingCount = 20;

using Tally = std::map<std::string, double, std::less<>>;

// The entry that moved furthest in the direction of `delta`, if by at least this part of it.
std::string leader(const Tally& tally, double delta, double least_part) {
  const auto found = std::ranges::max_element(tally, {}, [&](const auto& entry) { return entry.second / delta; });
  return found != tally.end() && found->second / delta >= least_part ? found->first : "";
}

class Witness {
 public:
  Witness(const Inquiry& inquiry, const Blame& blame, const Usage& usage)
      : inquiry_(inquiry),
        books_(inquiry.books),
        blame_(blame),
        usage_(usage),
        nodes_(blame.nodes(inquiry)),
        ledger_(inquiry.ledger),
        delta_(blame.change.delta()) {
    ledger_.each_change(
        nodes_, [&](size_t, const Charge& charge, double cost) { parts_[index(charge.activity)] += cost / delta_; });
    if (books_.allocates_inline && books_.bytes.change(nodes_).delta() / delta_ >= kLeastBytesAllocatedPerNanosecond) {
      parts_[index(Activity::allocating)] += std::exchange(parts_[index(Activity::computing)], 0);
    }
  }

  Description describe() const {
    if (&ledger_ != &books_.time) return {Mechanism::alloc, {memory_sentence()}};
    if (only_overlap_changed(inquiry_, nodes_, delta_)) return lost_overlap();
    using enum Activity;
    // Copying into fresh memory is part of allocating it. So is faulting it in, unless other code does that later.
    const bool touched_elsewhere = blame_.suspect.link == Link::off_stack || blame_.suspect.link == Link::declaration;
    const double own_faults = touched_elsewhere ? 0 : part(faulting);
    const double filling = part(copying) + own_faults;
    const bool fills_new_memory =
        filling > 0 && books_.bytes.change(nodes_).delta() / (filling * delta_) >= kLeastBytesFilledPerNanosecond;
    const double allocation = part(allocating) + (fills_new_memory ? filling : 0);
    // Most of an allocation's cost is in the code around it, which builds and destroys the object.
    const bool allocates_more = books_.allocations.change(nodes_).delta() / delta_ > 0;
    const std::array<std::pair<double, Mechanism>, 6> weights{{
        {part(computing) + (fills_new_memory ? 0 : part(copying)), Mechanism::cpu},
        {allocation * (allocates_more ? 2 : 1), Mechanism::alloc},
        {(part(in_kernel) + part(faulting) - (fills_new_memory ? own_faults : 0)) * 1.25, Mechanism::kernel},
        {part(locking) * 1.5, Mechanism::lock},
        {part(blocked), Mechanism::blocked},
        {part(collecting) * 1.5, Mechanism::gc},
    }};
    const Mechanism kind = std::ranges::max_element(weights, {}, &std::pair<double, Mechanism>::first)->second;
    Description description{kind, {sentence_for(kind)}, kind == Mechanism::kernel && part(faulting) > part(in_kernel)};
    for (const auto& [weight, other] : weights) {
      if (other != kind && other != Mechanism::cpu && weight >= 0.3)
        description.sentences.push_back(sentence_for(other));
    }
    if (kind != Mechanism::lock && part(locking) < 0.2 && lock_wait_change() / delta_ >= 0.5) {
      description.sentences.push_back(lock_sentence());
    }
    return description;
  }

 private:
  double part(Activity activity) const { return parts_[index(activity)]; }
  std::string change_of(double parts) const { return more_or_less(parts * delta_, ledger_.unit); }

  // ", through fflush and write": the library call that the user's code makes, and the last one before the kernel.
  std::string route(const Ledger& ledger, std::initializer_list<Activity> activities) const {
    Tally entries;
    Tally exits;
    double total = 0;
    ledger.each_change(nodes_, [&](size_t side, const Charge& charge, double cost) {
      if (activities.size() > 0 && std::ranges::find(activities, charge.activity) == activities.end()) return;
      total += cost;
      if (charge.node == NodeId::root) return;
      const Placement& placed = *ledger.sides[side].placement;
      std::string_view entry;
      std::string_view exit;
      bool enters_kernel = false;
      for (StackId stack = charge.stack; stack != StackId::root; stack = placed.profile->node(stack).parent) {
        const FrameId frame = placed.profile->node(stack).frame;
        if (placed.function_of_frame[index(frame)] != FunctionId::none) break;
        const std::string_view name = placed.profile->function(frame);
        if (name == kKernelFrame) entry = exit = {};
        enters_kernel |= name == kKernelFrame || charge.activity == Activity::blocked;
        if (name.starts_with('[')) continue;
        entry = name;
        if (exit.empty() && enters_kernel) exit = name;
      }
      entries[std::string(entry)] += cost;
      exits[std::string(exit)] += cost;
    });
    if (total == 0) return "";
    const std::string entry = leader(entries, total, 0.3);
    const std::string exit = leader(exits, total, 0.5);
    if (entry.empty()) return "";
    return ", through " + entry + (exit.empty() || exit == entry ? "" : " and " + exit);
  }

  std::string usage_change(const std::string& field, std::string_view things) const {
    if (!usage_[kBase].contains(field) || !usage_[kHead].contains(field)) return "";
    const BothSides<double> counts{usage_[kBase].at(field), usage_[kHead].at(field)};
    if (std::abs(change_in(counts)) < std::max(0.2 * larger_of(counts), kLeastTellingCount) ||
        change_in(counts) * delta_ <= 0)
      return "";
    return fmt::format("; a run's {} went from {} to {}", things, format_count(counts[kBase]),
                       format_count(counts[kHead]));
  }

  std::string allocation_figures() const {
    const double bytes = books_.bytes.change(nodes_).delta();
    if (bytes == 0) return "";
    const Estimate count = books_.allocations.change(nodes_);
    if (std::abs(count.delta()) <= 0.05 * count.cost()) return more_or_less(bytes, "bytes") + " allocated";
    return fmt::format("{} and {}", more_or_fewer(count.delta(), "allocations"), more_or_less(bytes, "bytes"));
  }

  std::string memory_sentence() const {
    const Estimate& change = blame_.change;
    const std::string_view what = &ledger_ == &books_.peak_bytes ? "live at the peak" : "in allocations";
    return fmt::format("memory: {} {}, where the base has {}{}", amount(change.mean[kHead], ledger_.unit), what,
                       amount(change.mean[kBase], ledger_.unit), route(ledger_, {}));
  }

  double lock_wait_change() const {
    return books_.lock_wait ? books_.lock_wait.change().delta() : books_.thread_time.change_in(Activity::locking);
  }

  std::string lock_sentence() const {
    const double waited = lock_wait_change();
    if (waited / delta_ < 0.2) {
      return fmt::format("locking: {} in taking and releasing locks{}", change_of(part(Activity::locking)),
                         route(ledger_, {Activity::locking}));
    }
    Tally locks;
    Tally holders;
    books_.lock_wait.each_change({}, [&](size_t side, const Charge& charge, double cost) {
      locks[std::string(books_.lock_wait.label_of(side, charge, label::lock))] += cost;
    });
    books_.lock_held.each_change({}, [&](size_t, const Charge& charge, double cost) {
      if (charge.node != NodeId::root)
        holders[books_.tree.function(books_.tree.node(charge.node).function).name] += cost;
    });
    const std::string lock = leader(locks, waited, 0.5);
    const std::string holder = leader(holders, waited, 0.4);
    std::string text = fmt::format("lock contention: threads wait {} for {}",
                                   more_or_less(waited, books_.lock_wait ? books_.lock_wait.unit : ledger_.unit),
                                   lock.empty() ? "locks" : lock);
    if (!holder.empty()) text += ", held by " + holder;
    if (books_.lock_waits) text += fmt::format(" ({})", more_or_fewer(books_.lock_waits.change().delta(), "waits"));
    return text;
  }

  Description lost_overlap() const {
    const std::string overlap = fmt::format("the same work runs {} in parallel", delta_ > 0 ? "less" : "more");
    if (part(Activity::locking) >= 0.5) return {Mechanism::lock, {lock_sentence()}};
    if (lock_wait_change() / delta_ >= 0.3) return {Mechanism::lock, {lock_sentence(), overlap}};
    if (books_.is_more_crowded(delta_)) {
      return {Mechanism::cpu, {fmt::format("competition: the same work waits {} for a processor", change_of(1))}};
    }
    return {Mechanism::blocked, {fmt::format("waiting: {}, and holds the benchmark up for {}", overlap, change_of(1))}};
  }

  std::string blocked_sentence() const {
    Tally states;
    ledger_.each_change(nodes_, [&](size_t side, const Charge& charge, double cost) {
      if (charge.activity == Activity::blocked)
        states[std::string(ledger_.label_of(side, charge, label::state))] += cost;
    });
    const std::string state = leader(states, delta_, 0.2);
    return fmt::format("waiting: {} blocked{}{}{}", change_of(part(Activity::blocked)),
                       state.empty() ? "" : " (" + state + ")", route(ledger_, {Activity::blocked}),
                       usage_change("context_switches", "context switches"));
  }

  std::string sentence_for(Mechanism kind) const {
    using enum Activity;
    switch (kind) {
      case Mechanism::alloc: {
        const std::string figures = allocation_figures();
        if (figures.empty()) return fmt::format("allocation: {} in the allocator", change_of(part(allocating)));
        return fmt::format("allocation: {}{}{}", figures, route(books_.bytes, {}),
                           part(faulting) >= 0.2 ? usage_change("page_faults", "page faults") : "");
      }
      case Mechanism::kernel:
        if (part(faulting) > part(in_kernel)) {
          return fmt::format("page faults: {} in the kernel{}", change_of(part(faulting)),
                             usage_change("page_faults", "page faults"));
        }
        return fmt::format("system calls: {} in the kernel{}{}", change_of(part(in_kernel)),
                           route(ledger_, {in_kernel}), usage_change("context_switches", "context switches"));
      case Mechanism::lock:
        return lock_sentence();
      case Mechanism::blocked:
        return blocked_sentence();
      case Mechanism::gc:
        return fmt::format("garbage collection: {}{}", change_of(part(collecting)),
                           usage_change("gc_count", "collections"));
      case Mechanism::cpu:
        break;
    }
    return fmt::format("{}: {} on the processor{}", part(copying) > part(computing) ? "copying" : "computation",
                       change_of(part(computing) + part(copying)), route(ledger_, {computing, copying}));
  }

  const Inquiry& inquiry_;
  const Books& books_;
  const Blame& blame_;
  const Usage& usage_;
  NodeFilter nodes_;
  const Ledger& ledger_;
  double delta_;
  ByActivity parts_{};  // Of the delta.
};

}  // namespace

Description describe_mechanism(const Inquiry& inquiry, const Blame& blame, const Usage& usage) {
  return Witness(inquiry, blame, usage).describe();
}

}  // namespace whyslow::explain
