#include "workflows/store/history/history_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/folder_lock.h"
#include "support/text.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::history {
namespace {

// Commit times can tie or run backwards, so ancestry comes first where every record has it.
void sort_by_revision(std::vector<Record>& records) {
  const bool all_in_git = std::ranges::none_of(records, [](const Record& record) { return record.depth.empty(); });
  std::ranges::stable_sort(records, {}, [&](const Record& record) {
    const long depth = parse_number<long>(record.depth).value_or(0);
    const std::string_view time = record.commit_time.empty() ? record.time : record.commit_time;
    return std::tuple(all_in_git ? depth : 0, time, depth, !record.uncommitted.empty(), std::string_view(record.added));
  });
}

}  // namespace

std::vector<fs::path> Store::record_files() const {
  std::vector<fs::path> files;
  if (!fs::exists(folder_ / "scores")) return files;
  for (const fs::path& file : fs::directory_iterator(folder_ / "scores")) {
    if (file.extension() == ".tsv") files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Record> Store::load(std::vector<std::string>& warnings) const {
  const std::vector<fs::path> files = record_files();
  if (files.empty()) {
    throw Failure(
        fmt::format("there is no history in {}. Start one with 'whyslow history add', or give its folder with --store.",
                    folder_.string()));
  }
  std::vector<Record> records;
  std::set<std::string> ids;  // Two branches may each have added the same run.
  for (const fs::path& file : files) {
    try {
      Record record = parse_record(read_file(file), file.string());
      if (record.id.empty() || ids.insert(record.id).second) records.push_back(std::move(record));
    } catch (const Failure& failure) {
      warnings.push_back(fmt::format("{}; it is left out.", failure.what()));
    }
  }
  if (records.empty()) throw Failure(warnings.back());
  sort_by_revision(records);
  return records;
}

std::vector<Record> Store::find(std::string_view id_ending) const {
  std::vector<Record> records;
  for (const fs::path& file : record_files()) {
    if (!contains(file.filename().native(), id_ending)) continue;
    try {
      records.push_back(parse_record(read_file(file), file.string()));
    } catch (const Failure&) {
      continue;  // Adding the run again makes up for a damaged record.
    }
  }
  return records;
}

Descriptor Store::lock_for_adding() const {
  std::error_code error;
  fs::create_directories(folder_, error);
  Descriptor lock = lock_folder(folder_, IfLocked::wait);
  if (!lock) return lock;
  remove_drafts(folder_ / "scores");
  remove_tree(unfinished_profiles());
  return lock;
}

void Store::add(const Record& record) const {
  const std::string text = to_text(record);
  // The profiles come first, so that no record names any that are not there.
  if (!record.profiles.empty()) {
    remove_tree(profiles_of(record));
    fs::rename(unfinished_profiles(), profiles_of(record));
  }
  write_file(folder_ / "scores" / fmt::format("{}-{}.tsv", record.id, fingerprint(text).substr(8)), text);
}

fs::path Store::profiles_of(const Record& record) const {
  return folder_ / "profiles" / fs::path(record.id).filename();
}

std::vector<fs::path> Store::profiles_at(std::vector<Record> records, std::string_view commit) const {
  const bool is_whole = std::ranges::count(records, commit, &Record::commit) > 0;
  std::erase_if(records, [&](const Record& record) {
    return record.profiles.empty() || !(is_whole ? record.commit == commit : record.commit.starts_with(commit));
  });
  if (records.empty()) {
    throw Failure(
        fmt::format("{} has no profiles of {}. It keeps those of the run folders of 'diagnose' and 'profile'.",
                    folder_.string(), commit));
  }
  if (std::ranges::count(records, records.front().commit, &Record::commit) != std::ssize(records)) {
    throw Failure(fmt::format("several commits in {} begin with '{}'.", folder_.string(), commit));
  }
  const auto preference = [](const Record& record) {
    return std::pair(record.uncommitted.empty(), std::string_view(record.time));
  };
  std::ranges::stable_sort(records, std::greater(), preference);
  std::vector<fs::path> folders(records.size());
  std::ranges::transform(records, folders.begin(), [&](const Record& record) { return profiles_of(record); });
  return folders;
}

std::array<fs::path, 2> Store::profiles_to_compare(std::string_view base, std::string_view head) const {
  std::vector<std::string> warnings;
  std::vector<Record> records = load(warnings);
  for (Record& record : records) record.entries = std::vector<Entry>();  // Not worth copying.
  const std::vector<fs::path> base_folders = profiles_at(records, base);
  for (const fs::path& head_folder : profiles_at(records, head)) {
    std::set<std::string> titles;
    for (const Case& entry : read_result(head_folder).cases) titles.insert(case_title(entry));
    const auto in_head = [&](const Case& entry) { return titles.contains(case_title(entry)); };
    for (const fs::path& base_folder : base_folders) {
      if (std::ranges::any_of(read_result(base_folder).cases, in_head)) return {base_folder, head_folder};
    }
  }
  throw Failure(fmt::format(
      "no case was profiled at both {} and {}. To compare different ones, give their folders to 'whyslow diff'.", base,
      head));
}

}  // namespace whyslow::history
