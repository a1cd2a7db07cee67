#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "workflows/build/stamps.h"

// What a build read and left, and the rules that decide from it whether the build is still good.
namespace whyslow::revisions {

// Paths are relative to the copy's root, but for those outside it.
using PathSet = std::set<std::string>;
using Jobs = std::set<std::string>;

// Part of the key of every cached build, so that none is read in another format.
inline constexpr std::string_view kRecordFormat = "2";

struct BuildRecord {
  Stamps files;   // The whole copy, after the build.
  PathSet built;  // Those that a build made or changed. The rest are as they were checked out.
  bool finished = false;

  std::string compiler;
  Stamps outside;  // The tools, headers and other inputs outside the copy, and those that were looked for in vain.
  std::map<std::string, Jobs> readers;  // For files and folders of the copy, the jobs that read them.
  PathSet missed;                       // Looked for in vain.
  PathSet wildcards;
  Stamps cmake_files;         // See digest_cmake_files().
  std::string git_answers;    // Set only if the build asked git about its copy: a digest of what git knew.
  bool untraced = false;      // A part of the build may have read anything.
  std::string downloaded_by;  // Set only if it used the network: the whyslow process that may still trust that.
  PathSet lenders;            // See ObjectCache.

  // These are not saved.
  std::map<std::string, Jobs> written;  // With the jobs that opened them for writing.
  PathSet pending_edits;                // What changed since, for updates that did not finish.
};

void write_record(const fs::path& file, const BuildRecord& record);
// A missing or damaged file gives the record of an empty copy.
BuildRecord read_record(const fs::path& file);

// A name that no other run of whyslow has.
const std::string& this_process();

// What was added, changed or removed.
PathSet differences(const Stamps& before, const Stamps& after);

// Why the build could come out otherwise today, with the same sources, as a clause. Empty where it could not.
std::optional<std::string> outside_change(const BuildRecord& record);

// By its name or by a wildcard. Listing its folder does not count.
bool was_looked_for(const BuildRecord& build, const std::string& added);
const Jobs& readers_of(const BuildRecord& build, const std::string& path);

// Whether to try building on top of `earlier`, now that the copy holds `files`: of what the build has seen, only
// sources changed. Few build systems notice changed flags, a header that hides another, or a file that is gone.
bool may_build_on(const BuildRecord& earlier, const PathSet& edits, const Stamps& files);

// Whether `update` repeated every job of `earlier` that had read a file which has changed since. A makefile that does
// not list its headers fails this.
bool is_complete_update(const BuildRecord& earlier, const PathSet& edits, const BuildRecord& update);

// The same for a build in another copy that started from the CMake cache of `earlier`: it made all that `earlier` made,
// and none of the checks that it skipped had read a file which may differ.
bool is_complete_rebuild(const BuildRecord& earlier, const PathSet& edits, const BuildRecord& rebuild);

// The record of both builds together.
BuildRecord merge_records(BuildRecord earlier, BuildRecord update);

bool is_c_family(const fs::path& file);

}  // namespace whyslow::revisions
