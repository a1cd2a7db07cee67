#pragma once

#include <span>
#include <string>
#include <vector>

#include "flamegraph/html.h"

namespace whyslow::flamegraph {

// A graph as the viewer reads it, in viewer/src/model/unpack.ts: compressed, then in base64.
struct PackedGraph {
  std::string whole;
  std::string preview;  // Of a large graph: only its wide frames, to paint while the whole is read.
  std::size_t nodes = 0;

  std::size_t size() const { return whole.size() + preview.size(); }
};

// The largest graphs lose narrow frames until all fit in `most_bytes`, or none is large any more.
std::vector<PackedGraph> pack(std::span<const Graph> graphs, std::size_t most_bytes);

}  // namespace whyslow::flamegraph
