#include "workflows/build/cmake_cache.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"
#include "workflows/build/relocation.h"
#include "workflows/build/shim/shim_protocol.h"

namespace whyslow::revisions {
namespace {

bool is_cache(const std::string& path) { return ('/' + path).ends_with("/CMakeCache.txt"); }

// Such as "CMakeFiles/3.25.1/CMakeCCompiler.cmake".
bool describes_toolchain(const std::string& path) {
  if (!path.ends_with(".cmake")) return false;
  const fs::path version = fs::path(path).parent_path();
  return version.parent_path().filename() == "CMakeFiles" && std::isdigit(version.filename().native()[0]) != 0;
}

std::vector<std::string> cache_files(const BuildRecord& record) {
  std::vector<std::string> files;
  for (const std::string& path : record.built) {
    if ((is_cache(path) || describes_toolchain(path)) && record.files.contains(path)) files.push_back(path);
  }
  return files;
}

// What CMake itself reads, with file(STRINGS) for example, may go into its cache.
bool is_read_by_cmake(const BuildRecord& record, const PathSet& edits) {
  std::set<std::string> cmake_jobs;
  for (const auto& [path, jobs] : record.readers) {
    if (path.ends_with("CMakeLists.txt")) cmake_jobs.insert(jobs.begin(), jobs.end());
  }
  std::erase_if(cmake_jobs, [](const std::string& job) { return job[0] == WHYSLOW_GIT_JOB; });
  return std::ranges::any_of(edits, [&](const std::string& path) {
    const auto read = record.readers.find(path);
    return read != record.readers.end() && std::ranges::find_first_of(read->second, cmake_jobs) != read->second.end();
  });
}

}  // namespace

std::optional<PathSet> edits_beside_cmake_cache(const Slot& neighbour, const Repository& repository,
                                                const std::string& tree, const Stamps& files) {
  const BuildRecord& record = neighbour.record;
  const std::vector<std::string> cache = cache_files(record);
  const auto is_intact = [&](const std::string& path) {
    return stamp_of(neighbour.root() / path) == stamp_in(record.files, path);
  };
  if (!neighbour.label() || cache.empty() || !std::ranges::all_of(cache, is_intact)) return std::nullopt;
  PathSet edits;
  const auto changes = records(repository.git({"diff-tree", "-r", "-z", neighbour.label()->tree, tree}));
  // Each change is ":MODE MODE OBJECT OBJECT STATUS", then its path.
  for (size_t index = 0; index + 1 < changes.size(); index += 2) {
    const bool is_link = contains(changes[index].substr(0, sizeof ":100644 100644"), "120000");
    fs::path path = changes[index + 1];
    // Both change what other paths hold.
    if (is_link || path.filename() == ".gitattributes") return std::nullopt;
    do {
      edits.insert(path);
      path = path.parent_path();
    } while (!path.empty() && !record.files.contains(path.native()));
  }
  if (!may_build_on(record, edits, files) || is_read_by_cmake(record, edits)) return std::nullopt;
  return edits;
}

void copy_cmake_cache(const Slot& from, const Slot& to) {
  for (const std::string& path : cache_files(from.record)) {
    std::string text = read_file(from.root() / path);
    replace_slot_name(text, from.folder().filename().native(), to.folder().filename().native());
    write_file(to.root() / path, text);
  }
}

}  // namespace whyslow::revisions
