#include "workflows/build/build_record.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/build/fields.h"
#include "workflows/build/shim/shim_protocol.h"

namespace whyslow::revisions {
namespace {

bool has_extension(const fs::path& file, std::string_view list) { return is_one_of(file.extension().native(), list); }

bool is_document(const fs::path& file) { return has_extension(file, " .md .rst .adoc .html .png .svg "); }

// Whoever reads one of these makes all of its output anew.
bool is_source(const fs::path& file) { return is_c_family(file) || file.extension() == ".rs"; }

void add_stamps(FieldWriter& fields, const Stamps& stamps) {
  fields.add_number(stamps.size());
  for (const auto& [path, stamp] : stamps) {
    fields.add(path);
    fields.add_number(static_cast<std::uint64_t>(stamp));
  }
}

Stamps next_stamps(FieldReader& fields) {
  size_t count = fields.number();
  Stamps stamps(count);
  for (; count > 0; --count) {
    std::string path(fields.next());
    stamps.emplace(std::move(path), Stamp{fields.number()});
  }
  return stamps;
}

Jobs jobs_of(const BuildRecord& build) {
  Jobs all;
  for (const auto& [path, jobs] : build.readers) all.insert(jobs.begin(), jobs.end());
  return all;
}

bool repeats_readers(const BuildRecord& update, const Jobs& all_jobs, const std::string& path, const Jobs& readers) {
  return std::ranges::all_of(readers, [&](const std::string& job) {
    // A script may start again, find its output there and leave its source unread. git skips only what it knows.
    const bool must_read_again = job[0] == kArchiveJob || (is_source(path) && job[0] != kGitJob);
    return must_read_again ? readers_of(update, path).contains(job) : all_jobs.contains(job);
  });
}

// A link that ran again must have had all of its objects.
bool repeats_links_in_full(const BuildRecord& update, const Jobs& all_jobs, const std::string& path, const Jobs& jobs) {
  return !path.ends_with(".o") || std::ranges::all_of(jobs, [&](const std::string& job) {
    return job[0] != kLinkJob || !all_jobs.contains(job) || readers_of(update, path).contains(job);
  });
}

// Whether `update` did something that `earlier` cannot vouch for.
bool departs_from(const BuildRecord& earlier, const PathSet& edits, const BuildRecord& update) {
  Jobs expected = jobs_of(earlier);
  for (const std::string& path : edits) {
    const Jobs& readers = readers_of(update, path);
    // A new build file, such as a GNUmakefile, which make finds without asking for it.
    const bool is_newly_read = !readers.empty() && !earlier.readers.contains(path);
    if (is_newly_read && !is_source(path) && stamp_in(update.files, path) != Stamp::folder) return true;
    if (earlier.files.contains(path)) continue;
    expected.insert(readers.begin(), readers.end());
    const std::string folder = fs::path(path).parent_path();
    if (!std::ranges::includes(readers_of(update, folder), readers_of(earlier, folder))) return true;
  }
  // A CMakeLists.txt that finds the cache of an earlier run may give other headers or flags than it did then.
  for (const auto& [path, words] : update.cmake_files) {
    if (is_source(path) && earlier.cmake_files.contains(path) && earlier.cmake_files.at(path) != words) return true;
  }
  return update.untraced || std::ranges::any_of(update.readers, [&](const auto& read) {
           const bool is_own_source = is_source(read.first) && !earlier.built.contains(read.first);
           return std::ranges::any_of(read.second, [&](const std::string& job) {
             return (job[0] == kLinkJob || (is_own_source && job[0] != kGitJob)) && !expected.contains(job);
           });
         });
}

}  // namespace

bool is_c_family(const fs::path& file) {
  return has_extension(file, " .c .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .s .S ");
}

void write_record(const fs::path& file, const BuildRecord& record) {
  FieldWriter fields;
  add_stamps(fields, record.files);
  add_stamps(fields, record.outside);
  add_stamps(fields, record.cmake_files);
  for (const bool flag : {record.finished, record.untraced}) fields.add_number(flag);
  for (const auto* text : {&record.compiler, &record.git_answers, &record.downloaded_by}) fields.add(*text);
  for (const auto* paths : {&record.built, &record.missed, &record.wildcards, &record.lenders}) fields.add_list(*paths);
  for (const auto& [path, jobs] : record.readers) {
    fields.add(path);
    fields.add_list(jobs);
  }
  write_file(file, std::move(fields).finish());
}

BuildRecord read_record(const fs::path& file) {
  const std::string bytes = try_read_file(file).value_or("");
  FieldReader fields(bytes);
  BuildRecord record;
  record.files = next_stamps(fields);
  record.outside = next_stamps(fields);
  record.cmake_files = next_stamps(fields);
  for (bool* flag : {&record.finished, &record.untraced}) *flag = fields.number() != 0;
  for (auto* text : {&record.compiler, &record.git_answers, &record.downloaded_by}) *text = fields.next();
  for (auto* paths : {&record.built, &record.missed, &record.wildcards, &record.lenders})
    *paths = fields.list<PathSet>();
  while (!fields.at_end()) {
    const std::string path(fields.next());
    record.readers[path] = fields.list<Jobs>();
  }
  return record;
}

const std::string& this_process() {
  static const std::string name = fmt::format("{}", std::chrono::system_clock::now().time_since_epoch().count());
  return name;
}

PathSet differences(const Stamps& before, const Stamps& after) {
  PathSet paths;
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [path, stamp] : *one) {
      if (stamp_in(*other, path) != stamp) paths.insert(path);
    }
  }
  return paths;
}

std::optional<std::string> outside_change(const BuildRecord& record) {
  if (!record.downloaded_by.empty() && record.downloaded_by != this_process()) return "it used the network";
  for (const auto& [path, stamp] : record.outside) {
    if (stamp_of(path) == stamp) continue;
    return stamp == Stamp::absent ? fmt::format("it looked for {}, which is there now", path)
                                  : fmt::format("it read {}, which has changed", path);
  }
  return std::nullopt;
}

bool was_looked_for(const BuildRecord& build, const std::string& added) {
  const auto matches = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), added.c_str(), 0) == 0; };
  return build.missed.contains(added) || std::ranges::any_of(build.wildcards, matches);
}

const Jobs& readers_of(const BuildRecord& build, const std::string& path) {
  static const Jobs kNone;
  const auto found = build.readers.find(path);
  return found != build.readers.end() ? found->second : kNone;
}

bool may_build_on(const BuildRecord& earlier, const PathSet& edits, const Stamps& files) {
  return std::ranges::all_of(edits, [&](const std::string& path) {
    const bool was_read = earlier.readers.contains(path);
    if (earlier.built.contains(path)) return false;
    if (!files.contains(path)) return !earlier.files.contains(path) || (is_document(path) && !was_read);
    if (earlier.files.contains(path)) return is_source(path) || !was_read;
    return !was_looked_for(earlier, path) && !earlier.readers.contains(fs::path(path).parent_path());
  });
}

bool is_complete_update(const BuildRecord& earlier, const PathSet& edits, const BuildRecord& update) {
  if (departs_from(earlier, edits, update)) return false;
  const Jobs all_jobs = jobs_of(update);
  return std::ranges::all_of(earlier.readers, [&](const auto& read) {
    const auto& [path, jobs] = read;
    const Stamp before = stamp_in(earlier.files, path);
    const Stamp after = stamp_in(update.files, path);
    // CMake sets the permissions of every header that it configures, each time.
    const bool kept_content = earlier.built.contains(path) && !update.written.contains(path) &&
                              before > Stamp::unsettled && differ_only_in_change_time(before, after);
    // It also writes some of its own scripts again.
    const Stamp words = stamp_in(earlier.cmake_files, path);
    const bool kept_words =
        earlier.built.contains(path) && words != Stamp::absent && words == stamp_in(update.cmake_files, path);
    return (before == after || kept_content || kept_words || repeats_readers(update, all_jobs, path, jobs)) &&
           repeats_links_in_full(update, all_jobs, path, jobs);
  });
}

bool is_complete_rebuild(const BuildRecord& earlier, const PathSet& edits, const BuildRecord& rebuild) {
  const auto is_product = [&](const std::string& path) {
    return earlier.built.contains(path) && earlier.files.contains(path) && !contains(path, "CMakeFiles/");
  };
  const auto is_lacking = [&](const std::string& path) { return is_product(path) && !rebuild.files.contains(path); };
  if (departs_from(earlier, edits, rebuild) || std::ranges::any_of(earlier.built, is_lacking)) return false;
  const Jobs all_jobs = jobs_of(rebuild);
  return std::ranges::all_of(earlier.readers, [&](const auto& read) {
    const auto& [path, jobs] = read;
    const bool may_differ = edits.contains(path) || (is_product(path) && is_source(path));
    return (!may_differ || repeats_readers(rebuild, all_jobs, path, jobs)) &&
           repeats_links_in_full(rebuild, all_jobs, path, jobs);
  });
}

BuildRecord merge_records(BuildRecord earlier, BuildRecord update) {
  // A build with little to do starts only some of its tools.
  for (const auto text : {&BuildRecord::compiler, &BuildRecord::git_answers, &BuildRecord::downloaded_by}) {
    if (!(earlier.*text).empty()) update.*text = earlier.*text;
  }
  for (const auto paths : {&BuildRecord::built, &BuildRecord::missed, &BuildRecord::wildcards, &BuildRecord::lenders}) {
    (update.*paths).merge(earlier.*paths);
  }
  update.outside.merge(earlier.outside);
  update.cmake_files.merge(earlier.cmake_files);
  for (auto& [path, jobs] : earlier.readers) {
    if (path.empty() || update.files.contains(path)) update.readers[path].merge(jobs);
  }
  return update;
}

}  // namespace whyslow::revisions
