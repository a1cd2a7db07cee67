#include "workflows/commands/reading_options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "support/files.h"
#include "support/progress.h"
#include "support/text.h"

namespace whyslow::commands {
namespace {

std::vector<std::string> input_paths(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.operands;
  paths.insert(paths.end(), arguments.command.begin(), arguments.command.end());
  return paths;
}

bool has_any_value(const Profile& profile) {
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    if (profile.value(at, profile.default_type()) != 0) return true;
  }
  return false;
}

}  // namespace

void declare_reading_options(po::options_description& options) {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  auto add = options.add_options();
  add("sample-type", text("NAME"), "which of the profile's values to use, such as alloc_space");
  add("event", text("NAME"), "which perf event to use, such as cycles");
  add("thread", text("REGEX"), "keep only the threads with this name or id");
  add("focus", text("REGEX"), "keep only the stacks with a matching function");
  add("ignore", text("REGEX"), "drop the stacks with a matching function");
  add("binary", po::value<std::vector<std::string>>()->value_name("PATH"),
      "take function names from this program, library or folder; may be repeated");
}

formats::ReadOptions reading_options(const Arguments& arguments) {
  if (arguments.has("sample-type") && arguments.has("event")) throw Failure("give --sample-type or --event, not both");
  const auto binaries = arguments.get<std::vector<std::string>>("binary");
  return {.sample_type = arguments.get("sample-type", arguments.get("event")),
          .thread = arguments.get("thread"),
          .focus = arguments.get("focus"),
          .ignore = arguments.get("ignore"),
          .binaries = {binaries.begin(), binaries.end()}};
}

formats::ProfileFile with_notes_shown(formats::ProfileFile file) {
  for (const std::string& note : file.notes) progress::note(note);
  return file;
}

formats::ProfileFile read_operands(const Arguments& arguments, const formats::ReadOptions& options) {
  std::vector<std::string> paths = input_paths(arguments);
  if (paths.empty() && isatty(STDIN_FILENO) != 0) throw Failure("name a profile file, or pipe one in");
  if (paths.empty()) paths = {"-"};
  formats::ProfileFile sum = with_notes_shown(formats::read_profile(paths.front(), options));
  const SampleType type = sum.profile.types()[sum.profile.default_type()];
  for (std::size_t at = 1; at < paths.size(); ++at) {
    const Profile more = with_notes_shown(formats::read_profile(paths[at], options)).profile;
    const SampleType& other = more.types()[more.default_type()];
    if (other != type) {
      throw Failure(printable(fmt::format("{} has {} ({}) and {} has {} ({}), which do not add up", paths.front(),
                                          type.name, type.unit, paths[at], other.name, other.unit)));
    }
    sum.profile.merge(more, options.keep_order ? Profile::MergeOptions{.labels = {{"file", std::to_string(at)}}}
                                               : Profile::MergeOptions{});
  }
  if (has_any_value(sum.profile) || (sum.two_columns && sum.profile.total(0) != 0)) return sum;
  const bool filtered = arguments.has("thread") || arguments.has("focus") || arguments.has("ignore");
  std::string message =
      fmt::format("{} has no samples of {}{}", paths.front() == "-" ? "standard input" : paths.front(), type.name,
                  filtered ? " that pass the filters" : "");
  for (std::size_t other = 0; other < sum.profile.types().size(); ++other) {
    if (sum.profile.total(other) == 0) continue;
    message += ". Try --sample-type " + sum.profile.types()[other].name;
    break;
  }
  throw Failure(printable(message));
}

std::string output_path(const Arguments& arguments) {
  const std::string path = arguments.get("output");
  for (const std::string& input : input_paths(arguments)) {
    std::error_code missing;
    if (fs::is_regular_file(input, missing) && fs::equivalent(input, path, missing)) {
      throw Failure(printable(fmt::format("-o {} would overwrite the input. Choose another name.", path)));
    }
  }
  return path == "-" ? "" : path;
}

void write_output(const std::string& path, std::string_view content) {
  if (!path.empty()) return write_file(path, content);
  std::signal(SIGPIPE, SIG_DFL);  // Nothing is left to clean up, so end quietly when `head` has seen enough.
  print(content);
}

}  // namespace whyslow::commands
