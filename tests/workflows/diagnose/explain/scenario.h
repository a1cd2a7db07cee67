#pragma once

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "collectors/profile/jvm_marks.h"
#include "collectors/profile/pool.h"
#include "collectors/profile/wait_marks.h"
#include "support/text.h"
#include "workflows/diagnose/explain/explain.h"

namespace whyslow::testing {

// One stack, as "main;parse:12;@malloc". A name after '@' is library code, and one after '~' is inlined.
struct Spent {
  std::string stack;
  double base_ms = 0;
  double head_ms = 0;
  std::string state = "running";
  std::array<double, 2> holds_up{1, 1};  // The part of it that is elapsed time.
  std::array<double, 2> allocated_mb{};  // As Flight Recorder sees it.
  bool is_guessed = false;               // That it holds the benchmark up.
};

// Two sides with known costs and edits, profiled with seeded noise.
class Scenario {
 public:
  explicit Scenario(std::vector<Spent> spent) : spent_(std::move(spent)) {}

  // Lists the function, as unchanged until the caller says otherwise.
  changes::Function& function(const std::string& name) {
    changes.knows_source = true;
    for (changes::Function& known : changes.functions) {
      if (known.latest().name == name) return known;
    }
    const changes::Definition definition{name, "bench.cpp", 1, 99};
    return changes.functions.emplace_back(
        changes::Function{definition, definition, changes::SourceChange::none, changes::CodeChange::identical});
  }

  changes::Function& edit(const std::string& name, int line) {
    changes.edits.push_back(
        {.base = {"bench.cpp", line, 1}, .head = {"bench.cpp", line, 1}, .line = line, .function = name});
    changes::Function& edited = function(name);
    edited.source = changes::SourceChange::edited;
    edited.code = changes::CodeChange::differs;
    edited.edits.push_back(changes.edits.size() - 1);
    return edited;
  }

  explain::Answer answer(unsigned seed = 1) const { return ask(explain::explain, seed); }

  template <typename Question>
  std::invoke_result_t<Question, const explain::Profiled&> ask(Question question, unsigned seed = 1) const {
    std::mt19937 random(seed);
    Case measured{.base = SideScores{}, .head = SideScores{}, .verdict = verdict};
    CaseCaptures captures;
    for (const size_t side : {0, 1}) {
      std::map<ProfileKind, std::vector<Capture>> profiled;
      for (size_t run = 0; run < runs; ++run) {
        auto [cpu, wall] = profile_once(side, random);
        profiled[ProfileKind::cpu].push_back(std::move(cpu));
        profiled[ProfileKind::wall].push_back(std::move(wall));
        if (profiles_locks) profiled[ProfileKind::lock].push_back(lock_waits(side));
        if (std::ranges::any_of(spent_, [](const Spent& one) { return one.allocated_mb[1] > 0; }))
          profiled[ProfileKind::alloc].push_back(allocations(side));
      }
      for (const auto& [kind, all] : profiled) {
        (side == 0 ? captures.base : captures.head)[kind] = pool(all);
        measured.profiles.push_back(
            {.kind = kind, .side = side == 0 ? kBase : kHead, .operations = std::vector(runs, operations[side])});
      }
      double elapsed = 0;
      for (const Spent& one : spent_) elapsed += (side == 0 ? one.base_ms : one.head_ms) * one.holds_up[side] * 1e6;
      (side == 0 ? measured.base : measured.head)->samples = {elapsed / operations[side]};
    }
    return question({measured, captures, measured.profiles, changes});
  }

  std::vector<Finding> findings() const { return answer().explanation.findings; }

  changes::Changes changes;
  Verdict verdict = Verdict::regressed;
  size_t runs = 5;
  double speed_noise = 0.01;  // Common to a whole run.
  std::array<double, 2> operations{1, 1};
  std::array<double, 2> slowdown{1, 1};  // Of the profiled runs.
  std::array<double, 2> stretch{1, 1};   // Time spent running or waiting for a processor, over CPU time.
  std::array<double, 2> allocations_per_mb{1000, 1000};
  bool profiles_locks = false;

 private:
  static StackId intern_stack(Profile& profile, std::string_view text) {
    StackId stack = StackId::root;
    for (const std::string_view place : split(text, ";")) {
      const auto parts = split(place, ":@~");
      const bool is_library = place.front() == '@' || place.front() == '[';
      const Frame frame{.function = profile.intern(parts[0]),
                        .file = profile.intern(is_library ? "" : "bench.cpp"),
                        .module = profile.intern(is_library ? "/lib/libc.so.6" : "bench"),
                        .line = parts.size() > 1 ? parse_number<std::uint32_t>(parts[1]).value_or(0) : 0,
                        .inlined = place.front() == '~'};
      stack = profile.push(stack, profile.intern(frame));
    }
    return stack;
  }

  Capture lock_waits(size_t side) const {
    Capture waits{Profile({sample_type::lock_wait})};
    for (const Spent& one : spent_) {
      if (one.state == "lock")
        waits.profile.add({intern_stack(waits.profile, one.stack)}, 0, (side == 0 ? one.base_ms : one.head_ms) * 1e6);
    }
    return waits;
  }

  Capture allocations(size_t side) const {
    Capture made{Profile({sample_type::alloc_bytes, sample_type::alloc_count})};
    made.quality.backend = "jfr";
    for (const Spent& one : spent_)
      made.profile.add({intern_stack(made.profile, one.stack)},
                       std::array{one.allocated_mb[side] * 1e6, one.allocated_mb[side] * allocations_per_mb[side]});
    return made;
  }

  std::pair<Capture, Capture> profile_once(size_t side, std::mt19937& random) const {
    Capture cpu{Profile({sample_type::cpu})};
    Capture wall{Profile({sample_type::wall, sample_type::elapsed})};
    std::normal_distribution<double> normal;
    const double speed = slowdown[side] * std::exp(speed_noise * normal(random));
    for (const Spent& one : spent_) {
      const double expected = (side == 0 ? one.base_ms : one.head_ms) * speed;
      if (expected == 0) continue;
      const double ms = std::max(expected + 0.5 * std::sqrt(expected) * normal(random), 0.01);
      LabelsId state = wall.profile.with_label(LabelsId::none, label::state, one.state);
      if (one.is_guessed) state = wall.profile.with_label(state, kWakerLabel, kGuessedWaker);
      wall.profile.add({intern_stack(wall.profile, one.stack), state},
                       std::array{ms * 1e6, ms * 1e6 * one.holds_up[side]});
      if (one.state != "running") continue;
      cpu.profile.add({intern_stack(cpu.profile, one.stack)}, 0, ms * 1e6 / stretch[side]);
      cpu.quality.samples += std::lround(ms);
    }
    return {std::move(cpu), std::move(wall)};
  }

  std::vector<Spent> spent_;
};

inline auto is_finding(const std::string& function, Mechanism kind = Mechanism::cpu) {
  return ::testing::AllOf(::testing::Field("function", &Finding::function, function),
                          ::testing::Field("kind", &Finding::kind, kind));
}

}  // namespace whyslow::testing

namespace whyslow {

inline void PrintTo(const Finding& finding, std::ostream* out) {
  *out << finding.function << " (" << name_of(finding.kind) << ", share " << finding.share << ")";
}

}  // namespace whyslow
