#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "flamegraph/layout.h"
#include "flamegraph/palette.h"

namespace whyslow::flamegraph {

// All that an SVG shows.
struct Picture {
  std::span<const Function> functions;
  std::vector<Box> boxes;
  std::vector<std::uint8_t> colors;  // For each box, in the palette.
  Palette palette;
  bool differential = false;
  std::string unit;
  std::string title;
  std::string subtitle;
  std::string caption;  // How to read it.
  int width = 0;
  bool root_on_top = false;
};

inline constexpr int kPictureMargin = 10;

std::string draw(const Picture& picture);

}  // namespace whyslow::flamegraph
