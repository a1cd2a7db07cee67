#include "flamegraph/palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/failure.h"

namespace whyslow::flamegraph {
namespace {

constexpr size_t kShades = 6;

struct Ramp {
  std::string_view name;
  int from;
  int to;
  bool by_origin = false;  // Only the program's own code takes this ramp.
};

constexpr std::array<Ramp, 16> kRamps{{{"", 0xf5a65b, 0xfbd57e, true},
                                       {"hot", 0xf0704a, 0xf8d648},
                                       {"mem", 0x3fca74, 0x9be564},
                                       {"io", 0x8a9bf0, 0xaec8fa},
                                       {"wakeup", 0x52c7d9, 0x9be8e0},
                                       {"chain", 0xf0704a, 0xf8d648},
                                       {"java", 0x62cf6e, 0xa9ea8b, true},
                                       {"js", 0x62cf6e, 0xa9ea8b, true},
                                       {"perl", 0x62cf6e, 0xa9ea8b, true},
                                       {"red", 0xee6a64, 0xfba199},
                                       {"green", 0x52c462, 0x9fec95},
                                       {"blue", 0x7a98f2, 0xa9c6fd},
                                       {"aqua", 0x52c7d9, 0x9be8e0},
                                       {"yellow", 0xd9cb3a, 0xf6ec74},
                                       {"purple", 0xc67ee0, 0xe2b0f5},
                                       {"orange", 0xf08c2e, 0xfbba68}}};

// For libraries, the kernel and markers, in the order of Origin.
constexpr std::array<Ramp, 3> kOtherOrigins{
    {{"", 0xa9c2dc, 0xc9daea}, {"", 0x5fb8a5, 0x84cdbb}, {"", 0xd9d7d2, 0xe4e2de}}};

std::string shade_of(const Ramp& ramp, size_t shade) {
  int color = 0;
  for (const int shift : {16, 8, 0}) {
    const int from = ramp.from >> shift & 0xff;
    const int to = ramp.to >> shift & 0xff;
    color |= (from + (to - from) * static_cast<int>(shade) / static_cast<int>(kShades - 1)) << shift;
  }
  return fmt::format("#{:06x}", color);
}

}  // namespace

Palette named_palette(std::string_view name) {
  const auto* ramp = std::ranges::find(kRamps, name, &Ramp::name);
  if (ramp == kRamps.end()) {
    std::string known;
    for (const Ramp& other : kRamps) known += fmt::format("{}{}", known.empty() ? "" : ", ", other.name);
    throw Failure(fmt::format("there is no palette \"{}\"; --colors takes {}", name, known));
  }
  Palette palette;
  for (const std::string_view meaning : {"program", "library", "kernel", "not a function"}) {
    const size_t first = palette.colors.size();
    const Ramp& used = first > 0 && ramp->by_origin ? kOtherOrigins[first / kShades - 1] : *ramp;
    for (size_t shade = 0; shade < kShades; ++shade) palette.colors.push_back(shade_of(used, shade));
    if (ramp->by_origin) palette.legend.push_back({first, first + kShades - 1, meaning});
  }
  return palette;
}

std::size_t color_of(const Function& function) {
  return index(function.origin) * kShades + std::hash<std::string_view>()(function.name) % kShades;
}

Palette diff_palette() {
  return {{"#dedcd8", "#fbdcc6", "#f4884a", "#cfe4f7", "#5aa7e8"},
          {{kStrongMore, kStrongMore, "more in head"},
           {kStrongLess, kStrongLess, "less in head"},
           {kWithinNoise, kWithinNoise, "within noise"}}};
}

}  // namespace whyslow::flamegraph
