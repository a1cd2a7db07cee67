#include "workflows/build/same_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/profile/languages.h"
#include "support/failure.h"
#include "support/lists.h"
#include "support/phrases.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/build/build_output.h"
#include "workflows/build/code_file.h"
#include "workflows/build/slot.h"
#include "workflows/build/source_diff.h"

namespace whyslow::revisions {
namespace {

using Loaded = std::set<fs::path>;

Loaded without_own_files(const std::vector<fs::path>& loaded) {
  Loaded files;
  std::error_code gone;
  for (const fs::path& file : loaded) files.insert(fs::weakly_canonical(file, gone));
  std::erase_if(files, [](const fs::path& file) {
    return file.empty() || file.parent_path().native().ends_with("/lib/whyslow");
  });
  return files;
}

bool is_script_file(const fs::path& file) { return is_one_of(file.extension().native(), ".py .js .mjs .cjs .ts"); }

// node_modules, or an environment of Python, which users keep in their working tree.
bool is_installed_in(const fs::path& tree, const fs::path& file) {
  std::error_code unreadable;
  for (fs::path folder = file.parent_path(); folder != tree && is_inside(folder, tree); folder = folder.parent_path()) {
    if (fs::exists(folder / "pyvenv.cfg", unreadable) || fs::exists(folder / "conda-meta", unreadable)) return true;
  }
  return languages::is_dependency(file.lexically_relative(tree).native());
}

// A package of Python that the change edits, and that the side imports from somewhere else.
void refuse_installed_package(const BuiltSide& side, const Loaded& files, const std::vector<std::string>& changed) {
  constexpr std::string_view kPackages = "-packages/";
  for (const fs::path& file : files) {
    const std::size_t at = file.native().rfind(kPackages);
    if (at == std::string::npos || is_inside(file, side.root)) continue;
    const fs::path installed = file.native().substr(at + kPackages.size());
    for (const std::string folder : {"", "src/"}) {
      const auto is_in_package = [&](const std::string& edited) {
        return lies_in(edited, {folder + installed.begin()->string()});
      };
      if (!fs::exists(side.root / folder / installed) || std::ranges::none_of(changed, is_in_package)) continue;
      throw Failure(
          fmt::format("the {} imports {}, an installed copy, so it would not measure its own code. Put "
                      "'env PYTHONPATH={}' before the command.",
                      side.description.name, file.string(), folder.empty() ? "." : "src"));
    }
  }
}

void refuse_foreign_code(const BuiltSide& side, const Loaded& files, const BuiltSide& other) {
  if (!side.repository) return;
  const fs::path& tree = side.repository->root();
  for (const fs::path& file : files) {
    if (is_inside(file, side.root)) continue;
    const bool from_other = is_inside(file, other.root);
    const bool is_meant = lies_in(file.lexically_relative(tree).native(), side.overlay);
    if (!from_other && (!is_inside(file, tree) || is_meant || is_installed_in(tree, file))) continue;
    const char* remedy =
        file.extension() == ".py"
            ? "If it is an editable install, put 'env PYTHONPATH=.' or 'env PYTHONPATH=src' before the command"
        : is_script_file(file) ? "Use relative paths, and let the build install linked packages"
                               : "Use relative paths in the command, the build, LD_LIBRARY_PATH and RUNPATH";
    throw Failure(fmt::format("the {} loads {}, from {}, so it would not measure its own code. {}.{}",
                              side.description.name, file.string(),
                              from_other ? "the " + other.description.name + "'s copy" : "your working tree", remedy,
                              from_other ? "" : " If both sides should share that file, name it with --overlay."));
  }
}

std::vector<CodeFile> code_not_shared(const BuiltSide& side, const Loaded& own, const Loaded& others) {
  std::vector<CodeFile> files;
  for (const fs::path& file : own) {
    if (!others.contains(file) && !is_script_file(file)) files.emplace_back(file, side.root);
  }
  return files;
}

// Its program is source or bytecode, which is not mapped as code.
bool is_interpreter(const fs::path& file) {
  const std::string_view interpreter = languages::interpreter_in(file.native());
  return is_script_file(file) || is_one_of(file.filename().native(), "java go") ||
         (!interpreter.empty() && interpreter != languages::kShell);
}

// Likewise, but it mostly only starts the benchmark.
bool is_shell(const fs::path& file) { return languages::interpreter_in(file.native()) == languages::kShell; }

std::string_view arguments_of(const BuiltSide& side) {
  const std::string_view command = side.description.command;
  return command.substr(
      std::min(command.size(), command.starts_with('\'') ? command.find('\'', 1) + 1 : command.find(' ')));
}

std::string same_code_warning(const std::vector<std::string>& changed, bool runs_own_code) {
  if (!runs_own_code) {
    return "Both sides ran the same machine code: the command loads nothing from the private copies. Name the program "
           "by a relative path, such as ./bench.";
  }
  return fmt::format(
      "Both sides ran identical machine code, though their sources differ ({}). Either the change does "
      "not reach this benchmark's code, or the build did not pick it up.",
      first_and_more(changed.front(), changed.size()));
}

// Its name in the copy, where it may lie behind a link at the root, such as bazel-bin.
std::optional<fs::path> name_in_copy(const fs::path& file, const fs::path& root) {
  if (is_inside(file, root)) return file.lexically_relative(root);
  std::error_code broken;
  std::optional<fs::path> name;
  for (const auto& entry : fs::directory_iterator(root, broken)) {
    const fs::path target = entry.is_symlink(broken) ? fs::canonical(entry, broken) : fs::path();
    if (!is_inside(file, target)) continue;
    const fs::path other = entry.path().filename() / file.lexically_relative(target);
    if (!name || other.native().size() < name->native().size()) name = other;
  }
  return name;
}

void note_missing_debug_information(const BuiltSide& side, const std::vector<CodeFile>& files, CodeCheck& check) {
  for (const CodeFile& file : files) {
    const bool is_installed =
        !side.repository && lies_in(file.path().native(), {"/usr", "/lib", "/lib64", "/bin", "/opt"});
    if (is_installed || file.has_debug_information()) continue;
    const auto name = side.repository ? name_in_copy(file.path(), side.root) : file.path();
    if (!name) continue;
    const char* remedy = contains(file.path().native(), "/bazel-out/")
                             ? "Add --copt=-g --strip=never to Bazel's options"
                         : file.is_go() ? "Take -s and -w out of -ldflags"
                                        : "Build it with -g and do not strip it";
    add_once(check.unreadable,
             fmt::format("{} has no debug information, so inlined functions, files and lines cannot be "
                         "named. {}; the machine code stays the same.",
                         name->string(), remedy));
  }
}

// As `cargo bench` does. The short run that looks for code may have ended before the benchmark began.
bool builds_when_run(const BuiltSide& side) {
  return side.slot && std::ranges::any_of(stamps_below(side.root), [&](const auto& file) {
           return !side.slot->record.files.contains(file.first) &&
                  (file.second == Stamp::folder || is_compiled(side.root / file.first));
         });
}

}  // namespace

CodeCheck check_code(const BuiltSide& base, const std::vector<fs::path>& base_loaded, const BuiltSide& head,
                     const std::vector<fs::path>& head_loaded) {
  const Loaded base_files = without_own_files(base_loaded);
  const Loaded head_files = without_own_files(head_loaded);
  refuse_foreign_code(base, base_files, head);
  refuse_foreign_code(head, head_files, base);
  const auto changed = base.repository && head.repository ? changed_files(base, head) : std::vector<std::string>();
  if (!changed.empty()) refuse_installed_package(head, head_files, changed);
  const auto base_code = code_not_shared(base, base_files, head_files);
  const auto head_code = code_not_shared(head, head_files, base_files);
  const bool runs_own_code = !base_code.empty() || !head_code.empty();

  CodeCheck check{.both_have_own_code = !base_code.empty() && !head_code.empty()};
  note_missing_debug_information(base, base_code, check);
  note_missing_debug_information(head, head_code, check);
  if (!runs_own_code && !head.repository)
    note_missing_debug_information(head, code_not_shared(head, head_files, {}), check);
  if (base_files.empty() || std::ranges::any_of(base_files, is_interpreter)) return check;
  if (!runs_own_code && std::ranges::any_of(base_files, is_shell)) return check;
  check.identical =
      std::ranges::is_permutation(base_code, head_code, &CodeFile::loads_same_as) && !builds_when_run(head);
  if (!check.identical) return check;
  if (head.repository) {
    if (!changed.empty()) check.warnings.push_back(same_code_warning(changed, runs_own_code));
  } else if (runs_own_code && arguments_of(base) == arguments_of(head)) {
    check.warnings.emplace_back(
        "Both programs hold identical machine code. Was one of them built from the wrong sources?");
  }
  return check;
}

}  // namespace whyslow::revisions
