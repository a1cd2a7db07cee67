// What to tell users whose sides are not what they probably meant.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "support/text.h"
#include "support/words.h"
#include "workflows/build/build_output.h"
#include "workflows/build/build_record.h"
#include "workflows/build/builder.h"
#include "workflows/build/code_file.h"
#include "workflows/build/slot.h"
#include "workflows/build/source_diff.h"

namespace whyslow::revisions {
namespace {

bool is_program_text(const fs::path& file) {
  const fs::path extension = file.extension();
  return is_c_family(file) || extension == ".java" || extension == ".py" || extension == ".sh";
}

bool looks_like_benchmark(std::string path) {
  std::ranges::transform(path, path.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return is_program_text(path) && (contains(path, "bench") || contains(path, "jmh/") || lies_in(path, {"perf"}));
}

std::string overlay_option(const fs::path& file) { return shell_line({{"--overlay", fs::proximate(file)}}); }

std::string build_reads_working_tree(const BuiltSide& side, const std::vector<std::string>& changed) {
  const Stamps& outside = side.slot->record.outside;
  const auto read = std::ranges::find_if(changed, [&](const std::string& file) {
    return stamp_in(outside, side.repository->root() / file) != Stamp::absent;
  });
  if (read == changed.end()) return {};
  return fmt::format(
      "The {}'s build read {} from your working tree, and not from its own copy. Use relative paths in the build.",
      side.description.name, *read);
}

// The files of the copy that `text` names, in any folder, since a script may change into one.
std::vector<fs::path> files_named(const BuiltSide& side, std::string_view text) {
  std::set<std::string, std::less<>> names;
  for (const fs::path path : paths_mentioned(text)) names.insert(path.filename());
  std::vector<fs::path> files;
  for (const auto& [path, stamp] : side.slot->record.files) {
    const bool is_named = names.contains(std::string_view(path).substr(path.rfind('/') + 1));
    if (is_named && stamp != Stamp::folder) files.push_back(side.root / path);
  }
  return files;
}

// The commands, and the scripts that they name.
std::string what_runs(const BuiltSide& side) {
  constexpr std::uintmax_t kLargestScriptBytes = 1 << 16;
  std::string text;
  for (const auto& words : side.builder->recipe().commands) text += fmt::format("{}\n", fmt::join(words, " "));
  std::error_code broken;
  for (const fs::path& file : files_named(side, text)) {
    if (fs::file_size(file, broken) <= kLargestScriptBytes && !is_compiled(file)) text += read_file(file) + '\n';
  }
  return text;
}

bool is_used_by(const std::string& running, const BuiltSide& side, const fs::path& source) {
  if (is_c_family(source)) {
    return std::ranges::any_of(files_named(side, running), [&](const fs::path& program) {
      return CodeFile(program, side.root).is_compiled_from(source);
    });
  }
  // Classes and modules are found by their folder or archive.
  if (source.extension() == ".java") return contains(running, "java") || contains(running, ".jar");
  const bool is_module = source.extension() == ".py" && (contains(running, "python") || contains(running, "pytest"));
  return contains(running, (is_module ? source.stem() : source.filename()).native()) ||
         (is_module && contains(running, "pytest"));
}

std::string benchmark_differs(const BuiltSide& head, std::vector<std::string> changed) {
  std::erase_if(changed, std::not_fn(looks_like_benchmark));
  const std::string running = changed.empty() ? "" : what_runs(head);
  const auto edited =
      std::ranges::find_if(changed, [&](const std::string& file) { return is_used_by(running, head, file); });
  if (edited == changed.end()) return {};
  // Where the benchmark is the whole program, its change is the subject.
  const auto is_subject = [](const std::string& file) { return is_program_text(file) && !looks_like_benchmark(file); };
  if (std::ranges::none_of(files_of(*head.repository, head.tree), is_subject)) return {};
  return fmt::format(
      "{} differs between the sides. If it is this benchmark's own source, they may do different work: "
      "{} puts your version on both.",
      *edited, overlay_option(head.repository->root() / *edited));
}

// Builds name such a folder in many ways, or not at all, so any failure gets this.
std::string empty_submodule_advice(const BuiltSide& side) {
  const std::vector<std::string> empty = empty_submodules(*side.repository, side.tree);
  if (empty.empty()) return {};
  return fmt::format(
      "\nSubmodules that you have not checked out are empty in the {}'s copy: {}. If it needs them, run "
      "'git submodule update --init --recursive'.",
      side.description.name, fmt::join(empty, ", "));
}

std::string mentioned_file_advice(const BuiltSide& side, std::string_view text) {
  const fs::path& tree = side.repository->root();
  const fs::path here = fs::current_path().lexically_relative(tree);
  const std::string& name = side.description.name;
  std::error_code unusable;
  std::string weaker;
  for (const std::string& path : paths_mentioned(replace_all(std::string(text), side.root.string() + '/', ""))) {
    if (fs::exists(side.root / path, unusable)) continue;
    const bool in_tree = fs::exists(tree / path, unusable);
    const bool is_output =
        in_tree && (is_build_output(tree, path) || fs::exists(tree / path / "CMakeCache.txt", unusable));
    if (in_tree && !is_output) {
      return fmt::format("\nThe {} has no {}, which your working tree has. If the benchmark needs it, add {}.", name,
                         path, overlay_option(tree / path));
    }
    if (!weaker.empty()) continue;
    if (is_output) {
      weaker = fmt::format("\nBuild output is never copied, so --build must make {}.{}", path,
                           name == "base" && !side.description.build.empty()
                               ? " If the benchmark is newer than the base, add --overlay for its files."
                               : "");
    } else if (here != "." && !here.string().starts_with("..") &&
               (fs::exists(side.root / here / path, unusable) || fs::exists(tree / here / path, unusable))) {
      weaker = fmt::format("\nThe build and the command run at the repository's root: write {}, not {}.",
                           (here / path).string(), path);
    }
  }
  return weaker;
}

// The copy is private, so the user cannot look for the program's real name.
std::string programs_built(const BuiltSide& side) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> programs;
  for (const std::string& path : side.slot->record.built) {
    const fs::path file = side.root / path;
    if (!contains(path, "CMakeFiles/") && !file.has_extension() && access(file.c_str(), X_OK) == 0 && is_compiled(file))
      programs.push_back(contains(path, "/") ? path : "./" + path);
  }
  std::ranges::sort(programs, {}, [](const std::string& path) { return std::pair(!contains(path, "bench"), path); });
  const std::size_t named = std::min(programs.size(), kMostNamed);
  return named == 0 ? ""
                    : fmt::format("\nThe build made {}{}.", fmt::join(std::span(programs).first(named), ", "),
                                  programs.size() > named ? " and others" : "");
}

}  // namespace

std::vector<std::string> source_warnings(const BuiltSide& base, const BuiltSide& head) {
  const std::vector<std::string> changed = changed_files(base, head);
  if (changed.empty()) return {"Both sides have the same sources, so any difference between them is noise."};
  std::vector<std::string> warnings{build_reads_working_tree(base, changed), benchmark_differs(head, changed)};
  std::erase(warnings, "");
  return warnings;
}

std::string missing_file_advice(const BuiltSide& side, std::string_view text) {
  if (!side.repository) return {};
  return mentioned_file_advice(side, text) + empty_submodule_advice(side);
}

std::string failed_run_advice(const BuiltSide& side, std::string_view text) {
  std::string advice = missing_file_advice(side, text);
  const std::string_view program = split(text, " \n").at(0);
  std::error_code unusable;
  const bool is_path_in_copy = contains(program, "/") && !starts_with_any(program, {"/", "'"});
  if (!advice.empty() || !is_path_in_copy || fs::exists(side.root / program, unusable)) return advice;
  return side.description.build.empty() ? "\nThe command runs in a clean copy of each revision: does it need --build?"
                                        : programs_built(side);
}

}  // namespace whyslow::revisions
