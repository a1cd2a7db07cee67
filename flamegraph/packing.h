#pragma once

#include <string>

#include "flamegraph/html.h"

namespace whyslow::flamegraph {

// A graph as the viewer reads it, in viewer/src/model/unpack.ts: compressed, then in base64.
struct PackedGraph {
  std::string whole;
  std::string preview;  // Of a large graph: only its wide frames, to paint while the whole is read.
};

PackedGraph pack(const Graph& graph);

}  // namespace whyslow::flamegraph
