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

bool is_spin(const CostTable&, size_t, const CostSample& sample) { return sample.activity == Activity::spinning; }

bool is_real_work(const CostTable& table, size_t side, const CostSample& sample) {
  return !is_spin(table, side, sample) && sample.node != NodeId::root && is_in_state(table, side, sample, "running");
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

  // No profile says which work a spin overlapped. So all work that held nothing up counts, by one factor on both sides.
  void settle_spins() {
    CostTable& time = tables_.time;
    const double spin = change_of(time, is_spin);
    if (std::abs(spin) <= kLeastSleepChange * time.change().cost()) return;
    const double work = change_of(tables_.thread_time, is_real_work) - change_of(time, is_real_work);
    if (!follows(work, time, is_spin)) return;
    const double counted = std::min(1.0, spin / work);
    for (const size_t side : {kBase, kHead}) {
      std::vector<CostSample>& samples = time.sides[side].samples;
      for (CostSample& sample : samples) {
        if (is_spin(time, side, sample)) sample.cost *= std::max(0.0, 1 - counted * work / spin);
        if (is_real_work(time, side, sample)) sample.cost *= 1 - counted;
      }
      for (const CostSample& sample : tables_.thread_time.sides[side].samples) {
        if (is_real_work(tables_.thread_time, side, sample)) samples.emplace_back(sample).cost *= counted;
      }
    }
  }

  void settle_sleeps() {
    const bool polls = follows(change_of(tables_.thread_time, is_other_work), tables_.thread_time, is_main_sleep);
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

  static double change_of(const CostTable& table, Test wanted) {
    return estimate_change(sum(table, wanted), table.grain).delta();
  }

  // Whether a wait changed along with other threads' work, and not by an edit of its own.
  bool follows(double work, const CostTable& table, Test is_wait) const {
    const Estimate wait = estimate_change(sum(table, is_wait), table.grain);
    if (std::abs(wait.delta()) <= kLeastSleepChange * wait.cost()) return false;
    double in_edited_code = 0;
    table.each_change({}, [&](size_t side, const CostSample& sample, double cost) {
      if (edited_[index(sample.node)] && is_wait(table, side, sample)) in_edited_code += cost;
    });
    return work / wait.delta() >= kMost && in_edited_code / wait.delta() < kMost;
  }

  CostTables& tables_;
  std::vector<bool> edited_;
  RunCosts asleep_;
  RunCosts kept_;    // The part of that sleep that counts as elapsed time.
  RunCosts others_;  // The elapsed time of the other threads' work.
};

}  // namespace

void settle_shared_sleeps(CostTables& tables, const FunctionChanges& functions) {
  if (!tables.time_is_elapsed) return;
  SharedSleeps shared(tables, functions);
  shared.settle_sleeps();
  shared.settle_spins();
}

}  // namespace whyslow::explain
