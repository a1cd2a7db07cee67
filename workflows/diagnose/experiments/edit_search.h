#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workflows/diagnose/experiments/ties.h"

// The search for the hunks behind a change, apart from git, builds and processes. A variant is the head with some hunks
// undone. What it restores is a part of the change: 0 where it measures like the head, and 1 like the base.
namespace whyslow::diagnose {

// A smaller part of the change is not looked for: harmless edits cost as much, and would bury the answer.
inline constexpr double kLeastCause = 0.1;

struct Probe {
  std::optional<double> restored;  // Empty where the variant is unusable.
  bool builds = true;
  std::vector<Tie> ties;  // What the errors of its build suggest.
};

struct Proof {
  enum class Outcome { confirmed, cleared, unclear, layout };
  Outcome outcome = Outcome::unclear;
  double restored = 0;
  bool has_rest = false;  // What it leaves of the change is more than noise.
};

// Any of these may throw, as when the time is up. The search then keeps what it knows.
class VariantTester {
 public:
  virtual ~VariantTester() = default;
  // A few runs: enough to tell on which side of `boundary` it lies.
  virtual Probe probe(const HunkSet& undone, double boundary) = 0;
  // Fresh runs of both variants and the base. `core` are the hunks that made the difference, without their ties.
  virtual Proof prove(const HunkSet& before, const HunkSet& after, const HunkSet& core) = 0;
  // Hunks outside `undone` that the chosen ones may need in order to run, the likeliest first.
  virtual std::vector<std::size_t> related(const HunkSet& chosen, const HunkSet& undone) = 0;
  virtual bool is_gain() const = 0;  // The head is the better side.
  // Whether the profiles show that these hunks do the extra work by themselves.
  virtual bool acts_alone(const HunkSet& core) = 0;
};

struct FoundCause {
  HunkSet core;
  HunkSet hunks;    // The core with its ties.
  HunkSet partner;  // Those of the core that cost nothing without the others, nor the others without them.
};

class EditSearch {
 public:
  // `order` has every hunk, the most suspect first. Those in `first` are tried together before any other, and those
  // that are `cosmetic` only when nothing else is left.
  EditSearch(VariantTester& tester, Ties& ties, std::vector<std::size_t> order, HunkSet first, HunkSet cosmetic)
      : tester_(tester),
        ties_(ties),
        order_(std::move(order)),
        first_(std::move(first)),
        cosmetic_(std::move(cosmetic)) {}

  // Whether undoing the first suspect restores most of the change. run() then does not build it again.
  bool first_suspect_holds();
  void run();

  // Each was proved with the earlier ones undone.
  const std::vector<FoundCause>& causes() const { return causes_; }
  double restored() const { return restored_; }  // By all of them.
  // The hunks that may still hold a cause, the most suspect first. All others are causes, or were cleared.
  const std::vector<std::size_t>& open() const { return open_; }

 private:
  // Undoing `open` beside `low` takes what is restored from `at_low` to `at_high`.
  struct Bracket {
    HunkSet low;
    double at_low = 0;
    double at_high = 1;
    std::vector<std::size_t> open;
  };

  std::optional<double> try_undoing(const HunkSet& hunks, double boundary, const HunkSet& limit);
  std::optional<double> try_with_related(const Bracket& bracket, std::size_t hunk, double boundary);
  HunkSet choose(const Bracket& bracket, const HunkSet& stuck, std::size_t most) const;
  void narrow(Bracket& bracket, HunkSet first);
  void drop_needless(HunkSet& undone, std::span<const std::size_t> hunks, double enough);
  bool is_one_edit(const HunkSet& hunks) const;
  std::optional<HunkSet> find_core();
  std::optional<Bracket> missing_from_base(const HunkSet& cause, double part);
  std::optional<Proof> add_partner(FoundCause& cause, Bracket others, double enough);

  VariantTester& tester_;
  Ties& ties_;
  std::vector<std::size_t> order_;
  HunkSet first_;
  HunkSet cosmetic_;
  std::vector<FoundCause> causes_;
  HunkSet undone_;  // All the causes so far.
  double restored_ = 0;
  std::vector<std::size_t> open_ = order_;
};

}  // namespace whyslow::diagnose
