#include "workflows/diagnose/explain/sleeps.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

constexpr double kLeastSleepChange = 0.03;  // Timers overshoot by less.

bool is_in_state(const CostTable& table, size_t side, const CostSample& sample, std::string_view state) {
  return table.label_of(side, sample, label::state) == state;
}

bool is_on_main_thread(const CostTable& table, size_t side, const CostSample& sample) {
  return table.sides[side].placement->is_on_main_thread[index(sample.stack)];
}

bool is_main_sleep(const CostTable& table, size_t side, const CostSample& sample) {
  return is_on_main_thread(table, side, sample) && is_in_state(table, side, sample, "sleep");
}

bool is_other_work(const CostTable& table, size_t side, const CostSample& sample) {
  return !is_on_main_thread(table, side, sample) && sample.node != NodeId::root &&
         is_in_state(table, side, sample, "running");
}

class SharedSleeps {
 public:
  SharedSleeps(CostTables& tables, const FunctionChanges& functions)
      : tables_(tables), edited_(tables.tree.node_count()) {
    for (size_t id = 1; id < edited_.size(); ++id) {
      const auto [parent, function] = tables.tree.node(static_cast<NodeId>(id));
      const bool is_entry = tables.tree.is_entry(function);
      const FunctionChange& change = functions.of(function);
      edited_[id] = edited_[index(parent)] || change.edited || (!is_entry && !change.uses.empty());
    }
    asleep_ = sum(tables.thread_time, is_main_sleep);
    kept_ = sum(tables.time, is_main_sleep);
    others_ = sum(tables.time, is_other_work);
  }

  void settle() {
    const bool polls = is_polling();
    for (const size_t side : {kBase, kHead}) {
      for (CostSample& sample : tables_.time.sides[side].samples) {
        const double kept = kept_.runs[side][sample.run];
        const double others = others_.runs[side][sample.run];
        const double given = std::clamp(asleep_.runs[side][sample.run] - kept, 0.0, others);
        const double to_sleep = polls ? -std::min(given, kept) : given;
        if (kept > 0 && is_main_sleep(tables_.time, side, sample)) sample.cost *= 1 + to_sleep / kept;
        if (kept > 0 && is_other_work(tables_.time, side, sample)) sample.cost *= 1 - to_sleep / others;
      }
    }
  }

 private:
  using Test = bool (*)(const CostTable&, size_t, const CostSample&);

  static RunCosts sum(const CostTable& table, Test wanted) {
    RunCosts costs = table.no_costs();
    table.each({}, [&](size_t side, const CostSample& sample, double) {
      if (wanted(table, side, sample)) costs.runs[side][sample.run] += sample.cost;
    });
    return costs;
  }

  bool is_polling() const {
    const CostTable& threads = tables_.thread_time;
    const Estimate sleep = estimate_change(asleep_, threads.grain);
    if (std::abs(sleep.delta()) < kLeastSleepChange * sleep.cost()) return false;
    double in_edited_code = 0;
    threads.each_change({}, [&](size_t side, const CostSample& sample, double cost) {
      if (edited_[index(sample.node)] && is_main_sleep(threads, side, sample)) in_edited_code += cost;
    });
    const double work = estimate_change(sum(threads, is_other_work), threads.grain).delta();
    return work / sleep.delta() >= kMost && in_edited_code / sleep.delta() < kMost;
  }

  CostTables& tables_;
  std::vector<bool> edited_;
  RunCosts asleep_;
  RunCosts kept_;    // The part of that sleep that counts as elapsed time.
  RunCosts others_;  // The elapsed time of the other threads' work.
};

}  // namespace

void settle_shared_sleeps(CostTables& tables, const FunctionChanges& functions) {
  if (tables.time_is_elapsed) SharedSleeps(tables, functions).settle();
}

}  // namespace whyslow::explain
