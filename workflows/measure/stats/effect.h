#pragma once

#include <optional>

#include "workflows/measure/stats/shift.h"

namespace whyslow::stats {

enum class ModeChange {
  none,          // No modes, or nothing to say of them.
  mix_unproven,  // The same modes; their mix may differ by luck alone.
  mix_changed,   // The same modes in another mix.
  moved,
};

// How the n-th values of the two sides belong together.
enum class Pairing { none, in_turn, together };

struct Effect {
  Shift shift;
  ModeChange modes = ModeChange::none;
};

// The values of one side from `boundary` up are its upper mode.
struct ModeBoundaries {
  std::optional<double> base;
  std::optional<double> head;
};

// The change between two samples, by ranks. It chooses among several statistics, and divides the error rate between
// them. Empty when the samples are too few.
std::optional<Effect> estimate_effect(const TwoSamples& samples, const ModeBoundaries& boundaries, Pairing pairing,
                                      double error_rate);

}  // namespace whyslow::stats
