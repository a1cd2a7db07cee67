#include "workflows/diagnose/experiments/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/progress.h"

namespace whyslow::diagnose {
namespace {

// Quick experiments may be many, and slow ones must still fit an hour's CI job beside the two builds.
constexpr Seconds kLeastBudget = std::chrono::minutes(3);
constexpr Seconds kMostBudget = std::chrono::minutes(30);
// Halving a thousand edits takes ten, and ties, a second cause and the proofs several times as many again.
constexpr double kExperimentsForFirstSearch = 50;
constexpr double kExperimentsForFurtherSearch = 10;

}  // namespace

Budget::Budget(std::optional<Seconds> given, std::size_t searches)
    : limit_(given.value_or(kMostBudget)), is_given_(given.has_value()), searches_(searches) {}

void Budget::require(Seconds needed) const {
  if (left() <= needed) throw OutOfTime();
}

void Budget::count_experiment(int expected) {
  const Seconds each = spent() / ++experiments_;
  const double allowed = kExperimentsForFirstSearch + kExperimentsForFurtherSearch * static_cast<double>(searches_ - 1);
  if (!is_given_) limit_ = std::clamp(each * allowed, kLeastBudget, kMostBudget);
  if (experiments_ > 1) return;
  const auto told = [](Seconds time) { return fmt::format("{:.0f} s", std::ceil(time.count())); };
  progress::note(fmt::format("the search should take about {}, and at most {}", told(std::min(each * expected, left())),
                             told(limit_)));
}

revisions::Variant Variants::build(const std::string& tree) {
  if (const auto known = kept_.find(tree); known != kept_.end()) return known->second;
  if (latest_.side && latest_.side->tree == tree) return latest_;
  budget.require({});
  latest_ = {};
  latest_ = head.builder->build_variant(head, tree, budget.left());
  budget.require({});
  if (!latest_.side) kept_[tree] = latest_;
  return latest_;
}

}  // namespace whyslow::diagnose
