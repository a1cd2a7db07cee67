#pragma once

#include <string>

#include "flamegraph/graph_input.h"

// Flame graphs that read as plain images, and zoom and search in a browser. They show the default sample type.
namespace whyslow::flamegraph {

// The options of flamegraph.pl.
struct SvgOptions {
  std::string title;  // Empty: "Flame Graph", or the like.
  std::string subtitle;
  int width = 1200;
  double min_width = 0.1;  // Narrower frames are left out. In pixels, unless `min_width_is_percent`.
  bool min_width_is_percent = false;
  std::string count_name;  // Empty: the profile's own unit.
  std::string colors;      // One of flamegraph.pl's palettes. Empty: by the code's origin, with a legend.
  bool reverse = false;    // Merge stacks from the leaf.
  bool inverted = false;   // The root at the top.
  // Keep the order of the samples, and merge only neighbours. A Profile merges samples that are equal, so the reader
  // must tell them apart by a label.
  bool flame_chart = false;
  std::size_t most_frames = 0;  // Beyond this many, the narrowest are left out and the picture says so. 0: no limit.
};

// Throws a Failure for an unknown palette or a width out of range.
std::string to_svg(const Source& source, const SvgOptions& options);

// The change in absolute cost, with code that vanished; changes within noise are grey.
std::string to_diff_svg(const Source& base, const Source& head, const SvgOptions& options);

// The same, for several pictures of one tree: building it is most of the work.
struct CallTree;
std::string to_svg(const CallTree& tree, std::size_t side, const SvgOptions& options);
std::string to_diff_svg(const CallTree& tree, const SvgOptions& options);

}  // namespace whyslow::flamegraph
