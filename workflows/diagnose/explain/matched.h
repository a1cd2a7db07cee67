#pragma once

#include <memory>

#include "workflows/diagnose/explain/explain.h"
#include "workflows/diagnose/explain/mechanism.h"

namespace whyslow::explain {

// Both sides' profiles and what changed between them, with renamed functions matched.
struct Matched {
  Matched(const BothSides<Observed>& sides, const changes::Changes& changes, std::map<std::string, std::string> known);

  const CostTable& main_table() const { return tables.time ? tables.time : tables.bytes; }
  // Of the two that can hold a growth in peak memory, the one that grew more.
  const CostTable& memory_table() const;

  std::map<std::string, std::string> renames;
  CostTables tables;
  FunctionChanges functions;
};

std::unique_ptr<Matched> match(const Profiled& profiled);

Observed observed_on(const Profiled& profiled, Side side);
Usage usage_of(const Case& measured);
// Of a case whose scores changed: 1 where the head is dearer, else -1.
double direction_of(const Case& measured);

}  // namespace whyslow::explain
