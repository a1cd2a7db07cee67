#include "workflows/explain/sleeps.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

bool is_in_state(const Ledger& ledger, size_t side, const Charge& charge, std::string_view state) {
  return ledger.label_of(side, charge, label::state) == state;
}

bool is_on_main_thread(const Ledger& ledger, size_t side, const Charge& charge) {
  return ledger.sides[side].placement->is_on_main_thread[index(charge.stack)];
}

bool is_main_sleep(const Ledger& ledger, size_t side, const Charge& charge) {
  return is_on_main_thread(ledger, side, charge) && is_in_state(ledger, side, charge, "sleep");
}

bool is_other_work(const Ledger& ledger, size_t side, const Charge& charge) {
  return !is_on_main_thread(ledger, side, charge) && charge.node != NodeId::root &&
         is_in_state(ledger, side, charge, "running");
}

class SharedSleeps {
 public:
  SharedSleeps(Books& books, const Histories& histories) : books_(books), edited_(books.tree.node_count()) {
    for (size_t id = 1; id < edited_.size(); ++id) {
      const auto [parent, function] = books.tree.node(static_cast<NodeId>(id));
      const bool is_entry = books.tree.is_entry(function);
      const History& history = histories.of(function);
      edited_[id] = edited_[index(parent)] || history.edited || (!is_entry && !history.uses.empty());
    }
    asleep_ = sum(books.thread_time, is_main_sleep);
    kept_ = sum(books.time, is_main_sleep);
    others_ = sum(books.time, is_other_work);
  }

  void settle() {
    const bool polls = is_polling();
    for (const size_t side : {kBase, kHead}) {
      for (Charge& charge : books_.time.sides[side].charges) {
        const double kept = kept_.runs[side][charge.run];
        const double others = others_.runs[side][charge.run];
        const double given = std::clamp(asleep_.runs[side][charge.run] - kept, 0.0, others);
        const double to_sleep = polls ? -std::min(given, kept) : given;
        if (kept > 0 && is_main_sleep(books_.time, side, charge)) charge.cost *= 1 + to_sleep / kept;
        if (kept > 0 && is_other_work(books_.time, side, charge)) charge.cost *= 1 - to_sleep / others;
      }
    }
  }

 private:
  using Test = bool (*)(const Ledger&, size_t, const Charge&);

  static RunCosts sum(const Ledger& ledger, Test wanted) {
    RunCosts costs = ledger.no_costs();
    ledger.each({}, [&](size_t side, const Charge& charge, double) {
      if (wanted(ledger, side, charge)) costs.runs[side][charge.run] += charge.cost;
    });
    return costs;
  }

  bool is_polling() const {
    const Ledger& threads = books_.thread_time;
    const Estimate sleep = estimate_change(asleep_, threads.grain);
    if (std::abs(sleep.delta()) < 0.03 * sleep.cost()) return false;
    double in_edited_code = 0;
    threads.each_change({}, [&](size_t side, const Charge& charge, double cost) {
      if (edited_[index(charge.node)] && is_main_sleep(threads, side, charge)) in_edited_code += cost;
    });
    const double work = estimate_change(sum(threads, is_other_work), threads.grain).delta();
    return work / sleep.delta() >= 0.5 && in_edited_code / sleep.delta() < 0.5;
  }

  Books& books_;
  std::vector<bool> edited_;
  RunCosts asleep_;
  RunCosts kept_;    // The part of that sleep that counts as elapsed time.
  RunCosts others_;  // The elapsed time of the other threads' work.
};

}  // namespace

void settle_shared_sleeps(Books& books, const Histories& histories) {
  if (books.time_is_elapsed) SharedSleeps(books, histories).settle();
}

}  // namespace whyslow::explain
