#include "workflows/explain/speed.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

constexpr double kMostSpeedDifference = 2;       // Beyond it, the profiles cover other work than the scores.
constexpr double kMostOutsideSoleAccount = 0.3;  // Of the change.

template <typename Factor>
void scale_times(Books& books, Factor factor_of) {
  for (Ledger* ledger : {&books.time, &books.thread_time, &books.cpu}) {
    if (ledger->unit != books.time.unit) continue;
    for (const size_t side : {kBase, kHead}) {
      if (ledger->sides[side].runs != books.time.sides[side].runs) continue;
      ledger->grain[side] *= factor_of(side, 0);
      for (Charge& charge : ledger->sides[side].charges) charge.cost *= factor_of(side, charge.run);
    }
  }
}

}  // namespace

void remove_shared_slowdown(Books& books, const BothSides<double>& measured) {
  const BothSides<double> profiled = books.time.change().mean;
  if (!books.time_is_elapsed || std::ranges::min(profiled) <= 0) return;
  const auto [low, high] = std::minmax({measured[kBase] / profiled[kBase], measured[kHead] / profiled[kHead]});
  const double factor = std::clamp(1.0, low, high);
  if (std::max(factor, 1 / factor) <= kMostSpeedDifference) scale_times(books, [&](size_t, size_t) { return factor; });
}

bool has_sole_account(const Inquiry& inquiry, const BothSides<double>& measured) {
  const BothSides<double> whole = inquiry.ledger.change().mean;
  if (!inquiry.books.time_is_elapsed || std::ranges::min(whole) <= 0) return false;
  return std::ranges::any_of(inquiry.accounts, [&](const Account& account) {
    const auto outside = [&](size_t side) { return (1 - account.change.mean[side] / whole[side]) * measured[side]; };
    return account.site != FunctionId::none &&
           std::max(outside(kBase), outside(kHead)) < kMostOutsideSoleAccount * std::abs(change_in(measured));
  });
}

void fit_to_scores(Books& books, const BothSides<double>& measured) {
  const RunCosts lengths = books.time.costs();
  scale_times(books, [&](size_t side, size_t run) {
    return lengths.runs[side][run] > 0 ? measured[side] / lengths.runs[side][run] : 1;
  });
}

}  // namespace whyslow::explain
