#pragma once

#include <chrono>
#include <map>

#include "workflows/build/builder.h"
#include "workflows/measure/settings/settings.h"

namespace whyslow::diagnose {

struct OutOfTime {};

// The time for all the experiments of a run.
class Budget {
 public:
  Budget(std::optional<Seconds> given, std::size_t searches);

  Seconds limit() const { return limit_; }
  Seconds spent() const { return std::chrono::steady_clock::now() - start_; }
  Seconds left() const { return limit_ - spent(); }
  // Throws OutOfTime.
  void require(Seconds needed) const;
  // A limit that was not given follows the pace so far. After the first, it says how long the expected ones would take.
  void count_experiment(int expected);

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds limit_;
  bool is_given_;
  int experiments_ = 0;
  std::size_t searches_;
};

// The builds between one base and one head, which all the cases share.
class Variants {
 public:
  Variants(const revisions::BuiltSide& base, const revisions::BuiltSide& head, Budget& budget)
      : base(base), head(head), budget(budget), kept_{{base.tree, {base}}, {head.tree, {head}}} {}

  // Throws OutOfTime.
  revisions::Variant build(const std::string& tree);
  // Otherwise a build lasts only until the next, which starts from it.
  void keep(const revisions::BuiltSide& side) { kept_[side.tree] = {side}; }

  const revisions::BuiltSide& base;
  const revisions::BuiltSide& head;
  Budget& budget;

 private:
  std::map<std::string, revisions::Variant> kept_;  // By tree. Failures are kept too.
  revisions::Variant latest_;
};

}  // namespace whyslow::diagnose
