#include "workflows/diagnose/experiments/edit_search.h"

#include <algorithm>
#include <cstdint>

#include "workflows/diagnose/explain/estimate.h"

namespace whyslow::diagnose {
namespace {

using explain::kMost;
using std::size_t;

// A build stops at its first broken file, so each round of errors shows only some of the ties.
constexpr int kMostWidenings = 8;
constexpr size_t kMostGuesses = 2;         // Of a hunk that another needs in order to run. Each costs a build.
constexpr size_t kMostHunksInAnEdit = 64;  // More is a rewrite, and to confirm it would tell nobody anything.
constexpr size_t kMostPiecesInAnEdit = 3;  // That build apart and run only together.
constexpr size_t kMostStuckHunks = 12;     // Where so many of the most suspect cannot be undone, the rest is no better.

template <typename Hunks>
bool holds_all(const HunkSet& set, const Hunks& hunks) {
  return std::ranges::all_of(hunks, [&](size_t hunk) { return set.contains(hunk); });
}

}  // namespace

// Widens the variant by what its build's errors show, but never to all of `limit`, which would tell nothing new.
std::optional<double> EditSearch::try_undoing(const HunkSet& hunks, double boundary, const HunkSet& limit) {
  const Ties before = ties_;
  for (int round = 0; round <= kMostWidenings; ++round) {
    const HunkSet undone = ties_.undone_with(hunks);
    if (!limit.empty() && holds_all(undone, limit)) return std::nullopt;
    const Probe probe = tester_.probe(undone, boundary);
    if (probe.builds) return probe.restored;
    ties_.add(probe.ties);
    const size_t widened = ties_.undone_with(hunks).size();
    if (widened > hunks.size() + kMostHunksInAnEdit) ties_ = before;  // They would make every later variant as wide.
    if (ties_.undone_with(hunks).size() <= undone.size()) break;
  }
  return std::nullopt;
}

std::optional<double> EditSearch::try_with_related(const Bracket& bracket, size_t hunk, double boundary) {
  const HunkSet undone = ties_.undone_with(with(bracket.low, HunkSet{hunk}));
  std::vector<size_t> guesses = tester_.related(ties_.undone_with({hunk}), undone);
  guesses.resize(std::min(guesses.size(), kMostGuesses));
  for (const size_t guess : guesses) {
    const auto restored = try_undoing(with(undone, HunkSet{guess}), boundary, with({}, bracket.open));
    if (!restored) continue;
    ties_.add({{hunk, guess}});
    return restored;
  }
  return std::nullopt;
}

// The most suspect of the open hunks that, with their ties, make up half of them, or `most`.
HunkSet EditSearch::choose(const Bracket& bracket, const HunkSet& stuck, size_t most) const {
  const size_t weighty = without(bracket.open, cosmetic_).size();
  const size_t wanted = std::clamp<size_t>((weighty > 0 ? weighty : bracket.open.size()) / 2, 1, most);
  HunkSet chosen;
  HunkSet too_wide;
  HunkSet left = with({}, bracket.open);
  for (const size_t hunk : without(bracket.open, stuck)) {
    if (bracket.open.size() - left.size() >= wanted) break;
    if (!left.contains(hunk) || too_wide.contains(hunk)) continue;
    const HunkSet tied = ties_.undone_with({hunk});
    if (holds_all(tied, left)) {
      too_wide.merge(ties_.kept_with({hunk}));
      continue;
    }
    chosen.insert(hunk);
    for (const size_t gone : tied) left.erase(gone);
  }
  return chosen;
}

// Goes on until the open hunks cannot be undone apart, always into the part with the larger step.
void EditSearch::narrow(Bracket& bracket, HunkSet first) {
  HunkSet stuck;  // They break the program when undone alone.
  size_t most = 1;
  bool has_failed = false;
  while (stuck.size() < kMostStuckHunks && bracket.open.size() > 1 && bracket.at_high - bracket.at_low >= kLeastCause) {
    const HunkSet chosen = first.empty() ? choose(bracket, stuck, most) : std::exchange(first, {});
    if (chosen.empty()) return;
    const double middle = (bracket.at_low + bracket.at_high) / 2;
    std::optional<double> restored = try_undoing(with(bracket.low, chosen), middle, with({}, bracket.open));
    if (!restored && chosen.size() == 1) restored = try_with_related(bracket, *chosen.begin(), middle);
    if (restored) {
      restored = std::clamp(*restored, bracket.at_low, bracket.at_high);  // Noise must not make a step larger.
      const HunkSet undone = ties_.undone_with(with(bracket.low, chosen));
      std::erase_if(bracket.open, [&](size_t hunk) { return undone.contains(hunk) != (*restored >= middle); });
      (*restored >= middle ? bracket.at_high : bracket.at_low) = *restored;
      if (*restored < middle) bracket.low = undone;
      most = has_failed ? 2 * most : SIZE_MAX;
    } else {
      // Among tangled hunks, large variants rarely build: start again from single ones.
      if (chosen.size() == 1) stuck.insert(*chosen.begin());
      has_failed = true;
      most = 1;
    }
    if (causes_.empty() || open_.size() > bracket.open.size()) open_ = bracket.open;
  }
}

// Leaves out of `undone` as many of the hunks as it can do without: all at once, or else by halves.
void EditSearch::drop_needless(HunkSet& undone, std::span<const size_t> hunks, double enough) {
  for (HunkSet tried = undone;;) {
    const HunkSet fewer = without(undone, ties_.kept_with(with({}, hunks)));
    if (fewer == tried || holds_all(undone_, fewer) || !holds_all(fewer, undone_)) break;
    const Probe probe = tester_.probe(tried = fewer, enough);
    ties_.add(probe.ties);
    if (probe.restored < enough) continue;
    undone = fewer;
    std::erase_if(open_, [&](size_t hunk) { return !undone.contains(hunk); });
    return;
  }
  if (hunks.size() < 2) return;
  drop_needless(undone, hunks.last(hunks.size() / 2), enough);
  drop_needless(undone, hunks.first(hunks.size() - hunks.size() / 2), enough);
}

// Hunks that merely failed, each by itself, are not known to belong together.
bool EditSearch::is_one_edit(const HunkSet& hunks) const {
  HunkSet reached;
  size_t pieces = 0;
  for (const size_t hunk : hunks) {
    if (reached.contains(hunk)) continue;
    reached.merge(ties_.kept_with(ties_.undone_with({hunk})));
    ++pieces;
  }
  return pieces <= kMostPiecesInAnEdit && hunks.size() <= kMostHunksInAnEdit;
}

// The fewest hunks that restore a further part of the change; none where it is spread too thinly. No answer where the
// hunks cannot be told apart.
std::optional<HunkSet> EditSearch::find_core() {
  Bracket bracket{undone_, restored_, 1, open_};
  narrow(bracket, std::exchange(first_, {}));
  const double step = bracket.at_high - bracket.at_low;
  if (step < kLeastCause) return HunkSet();
  // The step was made with other hunks undone. Where it takes some of those, they are part of the edit.
  const HunkSet core = with({}, bracket.open);
  if (!is_one_edit(core)) return std::nullopt;
  HunkSet undone = with(bracket.low, core);
  if (try_undoing(with(undone_, core), restored_ + step / 2, {}) >= restored_ + step / 2) return core;
  open_ = without(order_, with(undone_, without(order_, undone)));
  const std::vector<size_t> helpers = without(open_, core);
  drop_needless(undone, helpers, bracket.at_high - step / 2);
  drop_needless(undone, bracket.open, bracket.at_high - step / 2);
  return without(undone, undone_);
}

// The hunks that the base lacks in a variant that has only the cause. No answer where that variant is unusable, or has
// this part of the change, so that the cause needs nothing else.
std::optional<EditSearch::Bracket> EditSearch::missing_from_base(const HunkSet& cause, double part) {
  Bracket bracket;
  for (int round = 0; round <= kMostWidenings; ++round) {
    const std::vector<size_t> others = without(order_, ties_.kept_with(cause));
    if (others == bracket.open || without(others, cosmetic_).empty()) break;
    bracket.open = others;
    const Probe probe = tester_.probe(with({}, others), 1 - part);
    ties_.add(probe.ties);
    if (!probe.restored) continue;
    bracket.at_high = std::min(*probe.restored, 1.0);
    if (bracket.at_high < 1 - part) break;
    return bracket;
  }
  return std::nullopt;
}

// Undoing either of two hunks that act only together takes the change away. Makes the two one cause.
std::optional<Proof> EditSearch::add_partner(FoundCause& cause, Bracket others, double enough) {
  narrow(others, {});
  const HunkSet partner = with({}, others.open);
  if (!is_one_edit(partner) || try_undoing(partner, enough, {}) < enough) return std::nullopt;
  const HunkSet core = with(cause.core, partner);
  const HunkSet both = ties_.undone_with(core);
  const bool stands_alone = ties_.undone_with(partner) != both;
  if (stands_alone && tester_.prove({}, ties_.undone_with(partner), partner).restored < enough) return std::nullopt;
  const Proof proof = tester_.prove({}, both, core);
  if (proof.outcome != Proof::Outcome::confirmed) return std::nullopt;
  cause = {core, both, stands_alone ? partner : HunkSet()};
  return proof;
}

bool EditSearch::first_suspect_holds() {
  const HunkSet first = first_.empty() ? HunkSet{order_.front()} : first_;
  const auto restored = try_undoing(first, kMost, with({}, order_));
  if (restored && *restored < kMost) open_ = without(open_, ties_.undone_with(first));
  return restored >= kMost;
}

void EditSearch::run() {
  for (bool has_rest = true; has_rest;) {
    open_ = without(order_, undone_);
    const std::optional<HunkSet> found = find_core();
    if (!found) return;
    const HunkSet& core = *found;
    const HunkSet undone = ties_.undone_with(with(undone_, core));
    if (undone.size() > undone_.size() + kMostHunksInAnEdit) return;
    Proof proof = core.empty() ? Proof{Proof::Outcome::cleared} : tester_.prove(undone_, undone, core);
    if (proof.outcome != Proof::Outcome::unclear) open_.clear();
    if (proof.outcome != Proof::Outcome::confirmed) return;

    // Half an optimisation can be slow because it is broken, so a gain must also show when the base gets its edit.
    FoundCause cause{core, ties_.undone_with(core)};
    const bool is_gain = tester_.is_gain();
    const bool is_first = causes_.empty();
    if (!is_gain) causes_.push_back(cause);
    if (is_gain) open_ = without(order_, undone_);
    const double enough = (std::min(proof.restored, 1.0) - restored_) / 2;
    const bool is_in_doubt = (is_gain || (is_first && !proof.has_rest)) && !tester_.acts_alone(core);
    if (const auto others = is_in_doubt ? missing_from_base(cause.hunks, enough) : std::nullopt) {
      const auto of_both = is_first ? add_partner(cause, *others, enough) : std::nullopt;
      if (!of_both && is_gain) return;
      proof = of_both.value_or(proof);
    } else if (const HunkSet needed = without(ties_.kept_with(cause.hunks), undone_);
               is_gain && is_in_doubt && !holds_all(cause.hunks, needed)) {
      // The base cannot have these hunks without those that they need, so the gain is known only of them all.
      cause = {needed, ties_.undone_with(needed)};
      if (!is_one_edit(needed)) return;
      proof = tester_.prove(undone_, with(undone, cause.hunks), needed);
      if (proof.outcome != Proof::Outcome::confirmed) return;
    }
    (is_gain ? causes_.emplace_back() : causes_.back()) = cause;
    open_.clear();
    undone_ = with(undone, cause.hunks);
    restored_ = proof.restored;
    has_rest = proof.has_rest;
  }
}

}  // namespace whyslow::diagnose
