#include "workflows/build/cmake_cache.h"

#include <xxhash.h>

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

bool is_cmake_job(const std::string& job) { return job[0] == kCMakeJob; }

// Whatever the layout, and without the words that name one of these files.
Stamp digest_of_words(const fs::path& root, const std::string& path, const std::set<fs::path>& file_names = {}) {
  std::string text = without_slot_name(try_read_file(root / path).value_or(""), root.parent_path().filename().native());
  text = replace_all(replace_all(std::move(text), "(", " ( "), ")", " ) ");
  std::string words;
  for (const std::string_view line : split(text, "\n")) {
    const size_t start = words.size();
    for (const std::string_view word : split(line)) {
      if (!file_names.contains(fs::path(trim(word, "\"")).filename())) words.append(word) += ' ';
    }
    // Only a comment ends with its line.
    if (contains(std::string_view(words).substr(start), "#")) words += '\n';
  }
  return Stamp{XXH3_64bits(words.data(), words.size())};
}

// Such a list would stay as it was.
bool caches_list_of_sources(const Slot& slot, const fs::path& extension) {
  return std::ranges::any_of(cache_files(slot.record), [&](const std::string& path) {
    const std::string text = is_cache(path) ? try_read_file(slot.root() / path).value_or("") : "";
    return std::ranges::any_of(split(text, "\n;"), [&](std::string_view value) {
      return !value.starts_with("//") && value.ends_with(extension.native());
    });
  });
}

}  // namespace

Stamps digest_cmake_files(const fs::path& root, const BuildRecord& record) {
  Jobs configuring;
  for (const auto& [path, jobs] : record.readers) {
    if (path.ends_with("CMakeLists.txt"))
      std::ranges::copy_if(jobs, std::inserter(configuring, configuring.end()), is_cmake_job);
  }
  const auto is_cmake_file = [](const std::string& path) {
    return path.ends_with("CMakeLists.txt") || path.ends_with(".cmake");
  };
  Stamps digests;
  for (const auto& [path, jobs] : record.readers) {
    if (is_cmake_file(path)) digests[path] = digest_of_words(root, path);
  }
  for (const auto& [path, jobs] : record.written) {
    const bool is_configured = std::ranges::find_first_of(jobs, configuring) != jobs.end();
    if (is_configured && record.files.contains(path) && (is_cmake_file(path) || is_c_family(path))) {
      digests[path] = digest_of_words(root, path);
    }
  }
  return digests;
}

PathSet without_sources_added_to_cmake(const Slot& built, const fs::path& root, PathSet edits) {
  const BuildRecord& record = built.record;
  if (record.cmake_files.empty()) return edits;
  const auto is_only_read_by_cmake = [&](const std::string& path) {
    return std::ranges::all_of(readers_of(record, path),
                               [](const std::string& job) { return is_cmake_job(job) || job[0] == kGitJob; });
  };
  std::set<fs::path> added_names;
  std::erase_if(edits, [&](const fs::path& path) {
    const bool is_added = is_c_family(path) && !record.files.contains(path.native()) && fs::exists(root / path) &&
                          !was_looked_for(record, path) && is_only_read_by_cmake(path.parent_path()) &&
                          !caches_list_of_sources(built, path.extension());
    if (is_added) added_names.insert(path.filename());
    return is_added;
  });
  std::erase_if(edits, [&](const std::string& path) {
    return record.cmake_files.contains(path) && !record.built.contains(path) && is_only_read_by_cmake(path) &&
           fs::exists(root / path) && digest_of_words(root, path, added_names) == record.cmake_files.at(path);
  });
  return edits;
}

std::optional<PathSet> edits_beside_cmake_cache(const Slot& neighbour, const Repository& repository,
                                                const std::string& tree, const fs::path& root, const Stamps& files) {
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
  const PathSet other_edits = without_sources_added_to_cmake(neighbour, root, edits);
  // What CMake itself reads, with file(STRINGS) for example, may go into its cache.
  const auto is_read_by_cmake = [&](const std::string& path) {
    return std::ranges::any_of(readers_of(record, path), is_cmake_job);
  };
  if (!may_build_on(record, other_edits, files) || std::ranges::any_of(other_edits, is_read_by_cmake))
    return std::nullopt;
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
