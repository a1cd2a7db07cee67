#pragma once

#include <optional>
#include <set>
#include <string>

#include "workflows/revisions/stamps.h"

// What a build read and left, and the rules that decide from it whether the build is still good.
namespace whyslow::revisions {

struct BuildRecord {
  std::string compiler;
  std::string commit;                                    // Set only if the build asked git about its copy.
  Stamps files;                                          // The whole copy, after the build.
  Stamps outside;                                        // The tools, headers and other inputs outside the copy.
  std::map<std::string, std::set<std::string>> readers;  // For files of the copy, the jobs that read them.
};

void write_record(const fs::path& file, const BuildRecord& record);
// A missing or damaged file gives a record that `restore` refuses.
BuildRecord read_record(const fs::path& file);

// Removes what benchmarks added to the copy. False when they changed or removed a part of it.
bool restore(const fs::path& root, const BuildRecord& record);

std::optional<std::string> changed_outside_input(const BuildRecord& record);

// Whether to try building on top of `earlier`, now that the copy holds `files`: only sources and documents changed.
// Few build systems notice changed flags, or files that a wildcard no longer finds.
bool may_build_on(const BuildRecord& earlier, const Stamps& files);

// Whether `update` repeated every job of `earlier` that had read a file which has changed since. A makefile that does
// not list its headers fails this.
bool is_complete_update(const BuildRecord& earlier, const BuildRecord& update);

// The record of both builds together.
BuildRecord merge_records(BuildRecord earlier, BuildRecord update);

bool is_c_family(const fs::path& file);

}  // namespace whyslow::revisions
