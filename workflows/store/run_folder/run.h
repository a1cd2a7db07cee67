#pragma once

#include <map>
#include <string_view>

#include "collectors/profile/capture.h"
#include "model/result.h"
#include "support/files.h"
#include "workflows/store/run_folder/writer.h"

namespace whyslow {

inline constexpr std::string_view kResultFile = "result.json";

// `profile` has only a head.
struct CaseCaptures {
  Captures base;
  Captures head;

  Captures& of(Side side) { return side == kBase ? base : head; }
  const Captures& of(Side side) const { return side == kBase ? base : head; }
};

// All that a run folder holds.
struct Run {
  Result result;
  std::map<std::size_t, CaseCaptures> captures;  // By index into result.cases.
};

// A result that says when and on which machine it was made.
Result start_result(std::string subcommand, std::string invocation);

// Where the files of each profiled case go, relative to the run folder: "" for an only case, else "cases/NAME".
std::map<std::size_t, fs::path> case_folders(const Run& run);
// The subfolder of those for one side: its name, or "" in a run of `profile`.
std::string_view side_folder(const Result& result, Side side);

// Records each capture in Case::profiles: file, quality and locks. An entry that is there already keeps its operations
// and slowdown.
void list_captures(Run& run);
// After list_captures, these write each capture as KIND.pb.gz with its timeline, as KIND.folded, and result.json.
void save_captures(const RunFolderWriter& writer, const Run& run);
void save_folded(const RunFolderWriter& writer, const Run& run);
void save_result(const RunFolderWriter& writer, const Result& result);

bool is_run_folder(const fs::path& path);
// Takes a run folder or a result.json.
Result read_result(const fs::path& path);
// Adds the captures that the result, read from there, lists.
void read_captures(Run& run, const fs::path& path);
// Both of those.
Run read_run(const fs::path& path);

}  // namespace whyslow
