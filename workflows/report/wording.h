#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

// The words and figures that the terminal, the summary and the page share. Nothing here is escaped.
namespace whyslow {

// "412 ms" for ns/op, "1.20 M ops/s", "3.50 MB" for bytes.
std::string format_score(double value, std::string_view unit);
std::string format_signed_score(double value, std::string_view unit);
// "36%", "4.2%", "-0.31%"
std::string format_percent(double fraction);
std::string format_signed_percent(double fraction);

// The median, that of each mode, or what went wrong. Empty for a side that was only profiled.
std::string describe_score(const std::optional<SideScores>& side, std::string_view unit);

// As where the command cannot start. That is told once, and not called a crash.
bool sides_failed_alike(const Case& entry);
// Failures, modes and the case's own notes, one sentence each.
std::vector<std::string> case_notes(const Case& entry);
// "scored by CPU time; both sides ran at once on one CPU". Empty for the plain clock.
std::string describe_scoring(const Case& entry);
// "memory grew: peak 7.00 MB -> 45.0 MB, allocations 1 -> 4.20 M". Empty where it did not change.
std::string describe_memory_changes(const Case& entry);
std::string format_memory(const MemoryChange& change, double value);
// "whole process: CPU time 410 ms -> 560 ms, peak memory 3.20 MB -> 3.21 MB", without the changes in memory.
std::string describe_usage(const Case& entry);
// Whether a side's runs fall into several modes. A median over them may be a figure that no run had.
bool has_modes(const Case& entry);
// Missing profiles, lost samples, cut stacks and the profilers' notes.
std::vector<std::string> what_was_not_seen(const Case& entry, double least_cut_share = 0);

// "src/lexer.cpp:84"
std::string describe_place(std::string_view file, int line);
// "main (3f2a1c9)", or the command where there is no revision.
std::string describe_side(const SideDescription& side);

}  // namespace whyslow
