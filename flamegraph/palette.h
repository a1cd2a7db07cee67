#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "flamegraph/call_tree.h"

namespace whyslow::flamegraph {

// Every colour is light enough for black text. Those that mean different things differ for colour-blind readers too.
struct Palette {
  struct Key {
    std::size_t first;  // The colours that this line of the legend explains.
    std::size_t last;
    std::string_view meaning;
  };
  std::vector<std::string> colors;
  std::vector<Key> legend;
};

// By origin where the name is empty. Throws a Failure for an unknown name.
Palette named_palette(std::string_view name);
// An index into the colours of any named palette. A function has the same colour in every graph.
std::size_t color_of(const Function& function);

// A changed frame is pale, with a strong part as wide as its change. The strong colour follows the pale one.
enum DiffColor : std::size_t { kWithinNoise, kPaleMore, kStrongMore, kPaleLess, kStrongLess };
Palette diff_palette();

}  // namespace whyslow::flamegraph
