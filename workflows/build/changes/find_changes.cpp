#include "workflows/build/changes/find_changes.h"

#include <algorithm>

#include "workflows/build/authorship.h"
#include "workflows/build/changes/function_list.h"

namespace whyslow::changes {
namespace {

constexpr std::size_t kMostBlamedEdits = 60;
constexpr std::size_t kLongestKeptLine = 400;

// Asking git is slow, so the edits that an explanation is most likely to show go first.
void find_commits(Changes& changes, const revisions::BuiltSide& base, const revisions::BuiltSide& head) {
  std::vector<std::size_t> wanted;
  for (const Function& function : changes.functions) {
    if (!function.edits.empty()) wanted.push_back(function.edits.front());
    if (!function.uses.empty()) wanted.push_back(function.uses.front());
  }
  for (std::size_t at = 0; at < changes.edits.size(); ++at) {
    if (changes.edits[at].build_file && !changes.edits[at].cosmetic) wanted.push_back(at);
  }
  for (const Function& function : changes.functions) {
    wanted.insert(wanted.end(), function.edits.begin(), function.edits.end());
    wanted.insert(wanted.end(), function.uses.begin(), function.uses.end());
  }
  for (std::size_t at = 0; at < changes.edits.size(); ++at) {
    if (!changes.edits[at].cosmetic) wanted.push_back(at);
  }
  revisions::Authorship authorship(base, head);
  std::set<std::size_t> done;
  for (const std::size_t at : wanted) {
    if (done.size() >= kMostBlamedEdits) break;
    if (!done.insert(at).second) continue;
    Edit& edit = changes.edits[at];
    const auto commit = edit.head.count > 0 ? authorship.of_added(edit.head.file, edit.line)
                                            : authorship.of_removed(edit.base.file, edit.line);
    if (!commit) continue;
    edit.commit = commit->hash;
    edit.subject = commit->subject;
  }
}

SourceLines profiled_lines(const ProfiledCode& profiled, const Sources& sources, Side side) {
  SourceLines lines;
  for (const ProfiledFunction& function : profiled.functions) {
    const SourceFile* file = sources.file(side, function.file);
    if (file == nullptr) continue;
    for (const int line : function.lines) lines[file->path()][line] = file->line(line).substr(0, kLongestKeptLine);
  }
  return lines;
}

}  // namespace

Changes find_changes(const ProfiledSide& base, const ProfiledSide& head) {
  const BothSides<ProfiledCode> profiled{profiled_code(base.profiles, base.side.root),
                                         profiled_code(head.profiles, head.side.root)};
  Sources sources(base.side, head.side, profiled);
  std::vector<FilePair> changed;
  for (const ChangedFile& file : sources.changed()) changed.push_back(file.files);
  const Matching matching(changed);
  SourceEdits edits = find_edits(sources, matching);
  follow_declarations(edits, sources, matching);
  std::vector<ListedFunction> functions = list_functions(profiled, sources, matching, edits);

  Changes changes{.knows_source = sources.is_complete(),
                  .edits = std::move(edits.edits),
                  .base_lines = profiled_lines(profiled[kBase], sources, kBase),
                  .head_lines = profiled_lines(profiled[kHead], sources, kHead),
                  .base_root = base.side.root,
                  .head_root = head.side.root,
                  .remarks = sources.remarks()};
  if (const std::size_t skipped = sources.skipped_files() + edits.skipped_files; skipped > 0) {
    changes.remarks.push_back(std::to_string(skipped) + " changed files without samples were not compared");
  }
  compare_programs(functions, profiled, changes);
  for (ListedFunction& listed : functions) changes.functions.push_back(std::move(listed.function));
  if (base.side.repository && head.side.repository) find_commits(changes, base.side, head.side);
  return changes;
}

}  // namespace whyslow::changes
