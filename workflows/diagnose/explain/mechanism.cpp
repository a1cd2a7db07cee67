#include "workflows/diagnose/explain/mechanism.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/profile/wait_marks.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/diagnose/explain/amounts.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::explain {
namespace {

// Even a machine that faults in every page fills memory faster than this.
constexpr double kLeastBytesFilledPerNanosecond = 0.2;
// A runtime that allocates inline, with no frame to show for it, does little else at this rate.
constexpr double kLeastBytesAllocatedPerNanosecond = 1;
constexpr double kLeastTellingCount = 20;  // Of faults or switches. A process's start varies by as many.
constexpr double kWorthTelling = 0.25;     // The part of a cost from which a second mechanism or a call is named.

using CostByName = std::map<std::string, double, std::less<>>;

// The entry that moved furthest in the direction of `delta`, if by at least this part of it.
std::string leader(const CostByName& costs, double delta, double least_part) {
  const auto found = std::ranges::max_element(costs, {}, [&](const auto& entry) { return entry.second / delta; });
  return found != costs.end() && found->second / delta >= least_part ? found->first : "";
}

class MechanismFinder {
 public:
  MechanismFinder(const Breakdown& breakdown, const Place& place, const Usage& usage, bool is_on_stack)
      : tables_(breakdown.tables),
        is_on_stack_(is_on_stack),
        usage_(usage),
        nodes_(place.nodes(breakdown)),
        table_(breakdown.table),
        change_(place.change),
        delta_(change_.delta()) {
    table_.each_change(nodes_, [&](size_t, const CostSample& sample, double cost) {
      parts_[index(sample.activity)] += cost / delta_;
    });
    if (tables_.allocates_inline &&
        tables_.bytes.change(nodes_).delta() / delta_ >= kLeastBytesAllocatedPerNanosecond) {
      parts_[index(Activity::allocating)] += std::exchange(parts_[index(Activity::computing)], 0);
    }
  }

  Description describe() const {
    if (&table_ != &tables_.time) return {Mechanism::alloc, {memory_sentence()}};
    Description description = only_overlap_changed() ? lost_overlap() : other_work();
    if (rests_on_a_guess()) {
      description.sentences.emplace_back(
          "whyslow could not see which thread the benchmark waits for; this one was active meanwhile, and may be a "
          "bystander");
    }
    return description;
  }

 private:
  Description other_work() const {
    using enum Activity;
    // Copying into fresh memory is part of allocating it. So is faulting it in, unless other code does that later.
    const double own_faults = is_on_stack_ ? part(faulting) : 0;
    const double filling = part(copying) + own_faults;
    const bool fills_new_memory =
        filling > 0 && tables_.bytes.change(nodes_).delta() / (filling * delta_) >= kLeastBytesFilledPerNanosecond;
    const double allocation = part(allocating) + (fills_new_memory ? filling : 0);
    const bool allocates_more = tables_.allocations.change(nodes_).delta() / delta_ > 0;
    std::array<std::pair<double, Mechanism>, 5> parts{{
        {allocates_more || allocation >= kMost ? allocation : 0, Mechanism::alloc},
        {part(in_kernel) + part(faulting) - (fills_new_memory ? own_faults : 0), Mechanism::kernel},
        {part(locking), Mechanism::lock},
        {part(blocked), Mechanism::blocked},
        {part(collecting), Mechanism::gc},
    }};
    std::ranges::sort(parts, std::greater());
    // Allocating, locking and calling the kernel all bring computation with them, so they lead from a smaller part on.
    Description description{parts.front().first >= kWorthTelling ? parts.front().second : Mechanism::cpu};
    for (const auto& [size, kind] : parts) {
      if (size >= kWorthTelling) description.sentences.push_back(sentence_for(kind));
    }
    if (part(spinning) >= kWorthTelling) {
      description.sentences.push_back(
          fmt::format("spinning: {} CPU time in a busy wait{}", change_of(part(spinning)), route(table_, {spinning})));
    }
    if (description.sentences.empty() || part(computing) >= kMost)
      description.sentences.push_back(sentence_for(Mechanism::cpu));
    if (part(locking) < kWorthTelling && lock_wait_change() / delta_ >= kMost)
      description.sentences.push_back(lock_sentence());
    return description;
  }

  // Whether the time came here from a wait with an unknown waker, or from a spin, which never names one.
  bool rests_on_a_guess() const {
    double guessed = 0;
    table_.each_change(nodes_, [&](size_t side, const CostSample& sample, double cost) {
      if (table_.label_of(side, sample, kWakerLabel) == kGuessedWaker) guessed += cost;
    });
    const double from_spins = tables_.thread_time.change_in(Activity::spinning) - table_.change_in(Activity::spinning);
    return tables_.time_is_elapsed && std::max(guessed / delta_, from_spins / delta_) >= kMost;
  }

  // A loop without a pause looks like any other. It can be a wait only if other code is busy for as much longer.
  bool may_spin_unseen() const {
    double unawaited = 0;
    for (const CostTable* table : {&tables_.thread_time, &table_}) {
      table->each_change(std::not_fn(nodes_), [&](size_t side, const CostSample& sample, double cost) {
        if (sample.activity != Activity::spinning &&
            is_one_of(table->label_of(side, sample, label::state), "running sleep file"))
          unawaited += table == &table_ ? -cost : cost;
      });
    }
    return tables_.time_is_elapsed && unawaited / delta_ >= kMost;
  }

  double part(Activity activity) const { return parts_[index(activity)]; }
  std::string change_of(double parts) const { return more_or_less(parts * delta_, table_.unit); }

  // Whether the same work, in thread time, holds the benchmark up for longer or shorter than before.
  bool only_overlap_changed() const {
    // Waiting for a lock is a result of lost overlap, and no work.
    const auto does_other_work = [&](const CostTable& work) {
      return work.unit == table_.unit &&
             (work.change(nodes_).delta() - work.change_in(Activity::locking, nodes_)) / delta_ >= kMost;
    };
    // A thread that computes where it used to wait has the same thread time.
    return tables_.time_is_elapsed && !does_other_work(tables_.thread_time) && !does_other_work(tables_.cpu);
  }

  // ", through fflush and write": the library call that the user's code makes, and the last one before the kernel.
  std::string route(const CostTable& table, std::initializer_list<Activity> activities) const {
    CostByName entries;
    CostByName exits;
    double total = 0;
    table.each_change(nodes_, [&](size_t side, const CostSample& sample, double cost) {
      if (activities.size() > 0 && std::ranges::find(activities, sample.activity) == activities.end()) return;
      total += cost;
      if (sample.node == NodeId::root) return;
      const Placement& placed = *table.sides[side].placement;
      std::string_view entry;
      std::string_view exit;
      bool enters_kernel = false;
      for (StackId stack = sample.stack; stack != StackId::root; stack = placed.profile->node(stack).parent) {
        const FrameId frame = placed.profile->node(stack).frame;
        if (placed.function_of_frame[index(frame)] != FunctionId::none) break;
        const std::string_view name = placed.profile->function(frame);
        if (name == kKernelFrame) entry = exit = {};
        enters_kernel |= name == kKernelFrame || sample.activity == Activity::blocked;
        if (name.starts_with('[')) continue;
        entry = name;
        if (exit.empty() && enters_kernel) exit = name;
      }
      entries[std::string(entry)] += cost;
      exits[std::string(exit)] += cost;
    });
    if (total == 0) return "";
    const std::string entry = leader(entries, total, kWorthTelling);
    const std::string exit = leader(exits, total, kMost);
    if (entry.empty()) return "";
    return ", through " + entry + (exit.empty() || exit == entry ? "" : " and " + exit);
  }

  std::string usage_change(const std::string& field, std::string_view things) const {
    if (!usage_[kBase].contains(field) || !usage_[kHead].contains(field)) return "";
    const BothSides<double> counts{usage_[kBase].at(field), usage_[kHead].at(field)};
    if (std::abs(change_in(counts)) < std::max(kWorthTelling * larger_of(counts), kLeastTellingCount) ||
        change_in(counts) * delta_ <= 0)
      return "";
    return fmt::format("; a run's {} went from {} to {}", things, format_count(counts[kBase]),
                       format_count(counts[kHead]));
  }

  std::string allocation_figures() const {
    const double bytes = tables_.bytes.change(nodes_).delta();
    if (bytes == 0) return "";
    const Estimate count = tables_.allocations.change(nodes_);
    // Both come from the same few samples, so a count that runs against the bytes is mostly noise.
    const double noise = count.delta() * bytes < 0 ? count.margin(stats::kErrorBudget) : count.error;
    if (std::abs(count.delta()) <= noise) return more_or_less(bytes, "bytes") + " allocated";
    return fmt::format("{} and {}", more_or_fewer(count.delta(), "allocation"), more_or_less(bytes, "bytes"));
  }

  std::string memory_sentence() const {
    const std::string_view what = &table_ == &tables_.peak_bytes ? "live at the peak" : "in allocations";
    return fmt::format("memory: {} {}, where the base has {}{}", amount(change_.mean[kHead], table_.unit), what,
                       amount(change_.mean[kBase], table_.unit), route(table_, {}));
  }

  double lock_wait_change() const {
    return tables_.lock_wait ? tables_.lock_wait.change().delta() : tables_.thread_time.change_in(Activity::locking);
  }

  std::string lock_sentence() const {
    const double waited = lock_wait_change();
    if (waited / delta_ < kWorthTelling) {
      return fmt::format("locking: {} in taking and releasing locks{}", change_of(part(Activity::locking)),
                         route(table_, {Activity::locking}));
    }
    CostByName locks;
    CostByName holders;
    tables_.lock_wait.each_change({}, [&](size_t side, const CostSample& sample, double cost) {
      locks[std::string(tables_.lock_wait.label_of(side, sample, label::lock))] += cost;
    });
    tables_.lock_held.each_change({}, [&](size_t, const CostSample& sample, double cost) {
      if (sample.node != NodeId::root)
        holders[tables_.tree.function(tables_.tree.node(sample.node).function).name] += cost;
    });
    const std::string lock = leader(locks, waited, kMost);
    const std::string holder = leader(holders, waited, kMost);
    std::string text = fmt::format("lock contention: threads wait {} for {}",
                                   more_or_less(waited, tables_.lock_wait ? tables_.lock_wait.unit : table_.unit),
                                   lock.empty() ? "locks" : lock);
    if (!holder.empty()) text += ", held by " + holder;
    if (tables_.lock_waits) text += fmt::format(" ({})", more_or_fewer(tables_.lock_waits.change().delta(), "wait"));
    return text;
  }

  Description lost_overlap() const {
    const std::string overlap = fmt::format("the same work runs {} in parallel", delta_ > 0 ? "less" : "more");
    if (part(Activity::locking) >= kMost) return {Mechanism::lock, {lock_sentence()}};
    if (lock_wait_change() / delta_ >= kWorthTelling) return {Mechanism::lock, {lock_sentence(), overlap}};
    if (tables_.is_more_crowded(delta_)) {
      return {Mechanism::cpu, {fmt::format("competition: the same work waits {} for a processor", change_of(1))}};
    }
    return {Mechanism::blocked, {fmt::format("waiting: {}, and holds the benchmark up for {}", overlap, change_of(1))}};
  }

  std::string blocked_sentence() const {
    CostByName states;
    double for_unseen = 0;
    table_.each_change(nodes_, [&](size_t side, const CostSample& sample, double cost) {
      if (sample.activity == Activity::blocked)
        states[std::string(table_.label_of(side, sample, label::state))] += cost;
      const Profile& profile = *table_.sides[side].placement->profile;
      if (sample.stack != StackId::root && profile.function(profile.node(sample.stack).frame) == "[unseen process]")
        for_unseen += cost;
    });
    if (for_unseen / delta_ >= kMost) {
      return fmt::format("waiting: {} for {}; start it with --setup", more_or_less(for_unseen, table_.unit),
                         kUnseenProcess);
    }
    const std::string state = leader(states, delta_, kWorthTelling);
    return fmt::format("waiting: {} blocked{}{}{}", change_of(part(Activity::blocked)),
                       state.empty() ? "" : " (" + state + ")", route(table_, {Activity::blocked}),
                       usage_change("context_switches", "context switches"));
  }

  std::string sentence_for(Mechanism kind) const {
    using enum Activity;
    switch (kind) {
      case Mechanism::alloc: {
        const std::string figures = allocation_figures();
        if (figures.empty()) return fmt::format("allocation: {} in the allocator", change_of(part(allocating)));
        return fmt::format("allocation: {}{}{}", figures, route(tables_.bytes, {}),
                           part(faulting) >= kWorthTelling ? usage_change("page_faults", "page faults") : "");
      }
      case Mechanism::kernel:
        if (part(faulting) > part(in_kernel)) {
          return fmt::format("page faults: {} in the kernel{}", change_of(part(faulting)),
                             usage_change("page_faults", "page faults"));
        }
        return fmt::format("system calls: {} in the kernel{}{}", change_of(part(in_kernel)), route(table_, {in_kernel}),
                           usage_change("context_switches", "context switches"));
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
    const char* work = may_spin_unseen() ? "computation or spinning" : "computation";
    return fmt::format("{}: {} CPU time{}", part(copying) > part(computing) ? "copying" : work,
                       change_of(part(computing) + part(copying)), route(table_, {computing, copying}));
  }

  const CostTables& tables_;
  bool is_on_stack_;
  const Usage& usage_;
  NodeFilter nodes_;
  const CostTable& table_;
  Estimate change_;
  double delta_;
  ByActivity parts_{};  // Of the delta.
};

}  // namespace

Description describe_mechanism(const Breakdown& breakdown, const Place& place, const Usage& usage, bool is_on_stack) {
  return MechanismFinder(breakdown, place, usage, is_on_stack).describe();
}

}  // namespace whyslow::explain
