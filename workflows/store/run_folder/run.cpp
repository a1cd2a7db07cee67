#include "workflows/store/run_folder/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <set>

#include "collectors/formats/formats.h"
#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/machine.h"
#include "support/text.h"
#include "support/utc.h"
#include "workflows/store/run_folder/manifest.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/run_folder/timeline_json.h"

namespace whyslow {
namespace {

// Needs no quoting in a shell, a link or a .gitignore, and is a valid name on every system and in a CI artifact.
std::string folder_name(const Case& entry) {
  constexpr std::size_t kLongest = 80;
  const std::string title = case_title(entry);
  std::string name;
  for (const char letter : title) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("-=.", {&letter, 1})) {
      name += letter;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  name = trim(name, "_-.");
  if (!name.empty() && name.size() <= kLongest) return name;
  return fmt::format("{}-{}", name.empty() ? "case" : name.substr(0, kLongest), fingerprint(title).substr(0, 8));
}

bool has_several_cases(const Run& run) {
  const std::vector<Case>& cases = run.result.cases;
  return run.captures.size() > 1 || std::ranges::any_of(cases, [&](const Case& entry) {
           return entry.name != cases.front().name || entry.params != cases.front().params;
         });
}

ProfileSummary& summary_for(Case& entry, ProfileKind kind, Side side) {
  for (ProfileSummary& summary : entry.profiles) {
    if (summary.kind == kind && summary.side == side) return summary;
  }
  return entry.profiles.emplace_back(ProfileSummary{.kind = kind, .side = side});
}

void list_capture(const fs::path& folder, const Capture& capture, ProfileSummary& summary) {
  summary.quality = capture.quality;
  summary.locks = capture.locks;
  summary.file.clear();
  summary.timeline.clear();
  if (!capture.quality.unavailable.empty()) return;
  summary.file = folder / fmt::format("{}.pb.gz", name_of(summary.kind));
  if (capture.timeline.empty()) return;
  summary.timeline = folder / fmt::format("{}.timeline.json", name_of(summary.kind));
}

// Calls `visit(summary, capture)` for each capture that list_captures gave a file.
template <typename Visit>
void each_listed_capture(const Run& run, Visit visit) {
  for (const auto& [number, captures] : run.captures) {
    for (const ProfileSummary& summary : run.result.cases[number].profiles) {
      const Captures& side = captures.of(summary.side);
      const auto found = side.find(summary.kind);
      if (found != side.end() && !summary.file.empty()) visit(summary, found->second);
    }
  }
}

fs::path result_file_of(const fs::path& path) { return fs::is_directory(path) ? path / kResultFile : path; }

Capture load_capture(const fs::path& result_file, const ProfileSummary& summary) {
  const auto locate = [&](const std::string& file) {
    if (!stays_inside(file)) {
      throw Failure(fmt::format("{} is damaged: '{}' lies outside its folder.", result_file.string(), printable(file)));
    }
    fs::path path = result_file.parent_path() / file;
    if (fs::is_regular_file(path)) return path;
    throw Failure(fmt::format("{} is missing, although {} lists it. Copy the whole run folder.",
                              printable(path.string()), kResultFile));
  };
  Capture capture{.profile = Profile(), .quality = summary.quality, .locks = summary.locks};
  if (!summary.file.empty()) capture.profile = formats::read_profile(locate(summary.file)).profile;
  if (!summary.timeline.empty()) {
    const fs::path file = locate(summary.timeline);
    parse_timeline(read_file(file), file.string(), capture);
  }
  return capture;
}

}  // namespace

Result start_result(std::string subcommand, std::string invocation) {
  return {.subcommand = std::move(subcommand),
          .invocation = std::move(invocation),
          .time = format_utc(std::time(nullptr)),
          .machine = describe_machine()};
}

std::map<std::size_t, fs::path> case_folders(const Run& run) {
  const bool several = has_several_cases(run);
  std::map<std::size_t, fs::path> folders;
  std::set<std::string> taken;  // In lower case: the folder may be opened where names ignore case.
  for (const auto& profiled : run.captures) {
    const std::string plain = folder_name(run.result.cases.at(profiled.first));
    std::string name = plain;
    for (int number = 2; !taken.insert(boost::algorithm::to_lower_copy(name)).second; ++number)
      name = fmt::format("{}-{}", plain, number);
    folders[profiled.first] = several ? fs::path("cases") / name : fs::path();
  }
  return folders;
}

std::string_view side_folder(const Result& result, Side side) {
  return result.subcommand == "profile" ? "" : name_of(side);
}

void list_captures(Run& run) {
  for (const auto& [number, folder] : case_folders(run)) {
    const CaseCaptures& captures = run.captures.at(number);
    for (const Side side : kSides) {
      for (const auto& [kind, capture] : captures.of(side)) {
        list_capture(folder / side_folder(run.result, side), capture,
                     summary_for(run.result.cases[number], kind, side));
      }
    }
  }
}

void save_captures(const RunFolderWriter& writer, const Run& run) {
  each_listed_capture(run, [&](const ProfileSummary& summary, const Capture& capture) {
    writer.write(summary.file, formats::to_pprof(capture.profile));
    if (!summary.timeline.empty()) writer.write(summary.timeline, timeline_to_json(capture));
  });
}

void save_folded(const RunFolderWriter& writer, const Run& run) {
  each_listed_capture(run, [&](const ProfileSummary& summary, const Capture& capture) {
    writer.write_in_pieces(fs::path(summary.file).replace_filename(fmt::format("{}.folded", name_of(summary.kind))),
                           [&](const auto& append) { formats::write_folded(capture.profile, append); });
  });
}

void save_result(const RunFolderWriter& writer, const Result& result) { writer.write(kResultFile, to_json(result)); }

bool is_run_folder(const fs::path& path) { return access((path / kResultFile).c_str(), F_OK) == 0; }

Result read_result(const fs::path& path) {
  if (fs::is_directory(path) && !is_run_folder(path)) {
    throw Failure(
        fmt::format("{} is not a run folder, or its run did not finish: it has no {}.", path.string(), kResultFile));
  }
  const fs::path file = result_file_of(path);
  return parse_result(read_file(file), file.string());
}

void read_captures(Run& run, const fs::path& path) {
  for (std::size_t number = 0; number < run.result.cases.size(); ++number) {
    for (const ProfileSummary& summary : run.result.cases[number].profiles) {
      CaseCaptures& captures = run.captures[number];
      captures.of(summary.side)[summary.kind] = load_capture(result_file_of(path), summary);
    }
  }
}

Run read_run(const fs::path& path) {
  Run run{.result = read_result(path)};
  read_captures(run, path);
  return run;
}

}  // namespace whyslow
