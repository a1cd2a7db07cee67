#include "workflows/diagnose/experiments/tree_diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/escape.h"
#include "support/text.h"
#include "workflows/build/changes/patch.h"

namespace whyslow::diagnose {
namespace {

constexpr std::string_view kAbsent = "000000";
// Git takes a larger file for binary, without reading it whole. It is then undone as one.
constexpr std::string_view kLargestText = "core.bigFileThreshold=16m";

// Away from the user's files, whose .gitattributes may call a source file binary.
launch::Captured diff_trees(const revisions::Repository& repository, std::string_view setting,
                            std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"-c", std::string(setting), "-c", "diff.suppressBlankEmpty=false", "diff-tree",
                                       "-r", "-M", "--histogram"});
  launch::Captured ran = repository.attempt({.arguments = std::move(arguments), .work_tree = repository.scratch()});
  if (!ran.outcome.ok()) throw Failure(fmt::format("'git diff-tree' {}: {}", ran.outcome.describe(), trim(ran.errors)));
  return ran;
}

int first_line(const changes::Lines& lines) { return lines.count == 0 ? lines.first + 1 : lines.first; }

// The text from the start of one line to that of another, line ends included.
std::string_view lines_between(const changes::SourceFile& file, int first, int end) {
  const auto start_of = [&](int line) -> std::size_t {
    return line <= 1 ? 0 : line > file.line_count() ? file.text().size() : file.line(line).data() - file.text().data();
  };
  return std::string_view(file.text()).substr(start_of(first), start_of(end) - start_of(first));
}

}  // namespace

Diff::Diff(const revisions::Repository& repository, std::string base_tree, std::string head_tree)
    : repository_(repository), base_tree_(std::move(base_tree)), head_tree_(std::move(head_tree)) {
  std::map<std::string, std::vector<changes::ChangedRun>> runs;
  for (auto& patch : changes::parse_patch(diff_trees(repository, kLargestText, {"-U0", base_tree_, head_tree_}).output))
    runs[patch.head_file.empty() ? patch.base_file : patch.head_file] = std::move(patch.runs);
  // Each is ":MODE MODE OBJECT OBJECT STATUS", then a path, and a second one for a rename.
  const auto records = revisions::records(diff_trees(repository, kLargestText, {"-z", base_tree_, head_tree_}).output);
  for (std::size_t at = 0; at < records.size(); ++at) {
    const auto facts = split(records[at], ": ");
    auto& [base, head] = files_.emplace_back();
    base = {records.at(++at), std::string(facts.at(0)), std::string(facts.at(2))};
    head = {records.at(at += facts.at(4).starts_with('R') ? 1 : 0), std::string(facts[1]), std::string(facts[3])};
    const bool is_edited = base.mode.starts_with("100") && head.mode.starts_with("100");
    if (!is_edited || runs[head.path].empty() || base.path != head.path || base.mode != head.mode) {
      Hunk& whole = hunks_.emplace_back(Hunk{files_.size() - 1, {}, true});
      if (!is_edited && runs[head.path].size() == 1) whole.lines = {runs[head.path][0].base, runs[head.path][0].head};
    }
    for (const auto& run : is_edited ? runs[head.path] : std::vector<changes::ChangedRun>())
      hunks_.push_back({files_.size() - 1, {run.base, run.head}});
  }
  read_texts();
}

void Diff::read_texts() {
  std::vector<Version*> wanted;
  std::string objects;
  for (const Hunk& hunk : hunks_) {
    if (hunk.lines[0].count + hunk.lines[1].count == 0 ||
        (!wanted.empty() && wanted.back() >= files_[hunk.file].data()))
      continue;
    for (Version& version : files_[hunk.file]) {
      if (version.mode.starts_with("100")) objects += wanted.emplace_back(&version)->object + '\n';
    }
  }
  if (wanted.empty()) return;
  // Each is its size on a line, its content and a line end.
  const std::string output = repository_.run({{"cat-file", "--batch=%(objectsize)"}, objects});
  std::size_t at = 0;
  for (Version* version : wanted) {
    const std::size_t start = output.find('\n', at) + 1;
    const std::size_t size = parse_number<std::size_t>(std::string_view(output).substr(at, start - at - 1)).value_or(0);
    version->source = std::make_unique<changes::SourceFile>(version->path, output.substr(start, size));
    at = start + size + 1;
  }
}

std::string Diff::write_blob(const std::string& text) const {
  const TemporaryFolder folder;
  write_file(folder / "blob", text);
  return repository_.git({"hash-object", "-w", "--no-filters", folder / "blob"});
}

std::string Diff::edit_tree(const std::string& tree, const std::string& entries) const {
  const TemporaryFolder folder;
  repository_.run({.arguments = {"read-tree", tree}, .index = folder / "index"});
  repository_.run({{"update-index", "-z", "--index-info"}, entries, folder / "index"});
  return repository_.run({.arguments = {"write-tree", "--missing-ok"}, .index = folder / "index"});
}

std::string Diff::tree_without(const HunkSet& undone) const {
  if (undone.empty() || undone.size() == hunks_.size()) return undone.empty() ? head_tree_ : base_tree_;
  if (const auto known = trees_.find(undone); known != trees_.end()) return known->second;
  std::string removals;
  std::string additions;
  for (auto next = undone.begin(); next != undone.end();) {
    const std::size_t file = hunks_[*next].file;
    const auto& [base, head] = files_[file];
    const Version& named = hunks_[*next].is_whole_file ? base : head;
    std::string text;
    int line = 1;
    for (; next != undone.end() && hunks_[*next].file == file; ++next) {
      const auto& [was, is] = hunks_[*next].lines;
      if (hunks_[*next].is_whole_file) continue;
      text.append(lines_between(*head.source, line, first_line(is)));
      text.append(lines_between(*base.source, first_line(was), first_line(was) + was.count));
      line = first_line(is) + is.count;
    }
    const bool has_lines = base.source && head.source;
    const std::string object =
        has_lines ? write_blob(text.append(lines_between(*head.source, line, INT_MAX))) : base.object;
    removals += fmt::format("0 {}\t{}{}", object, head.path, '\0');
    if (named.mode != kAbsent) additions += fmt::format("{} {}\t{}{}", named.mode, object, named.path, '\0');
  }
  return trees_[undone] = edit_tree(head_tree_, removals + additions);
}

std::vector<changes::Lines> Diff::places_without(const HunkSet& undone) const {
  std::vector<changes::Lines> places;
  int shift = 0;
  for (const Hunk& hunk : hunks_) {
    const std::size_t number = places.size();
    if (number > 0 && hunks_[number - 1].file != hunk.file) shift = 0;
    const int count = hunk.lines[undone.contains(number) ? 0 : 1].count;
    places.push_back({path_of(hunk), first_line(hunk.lines[1]) + shift, count});
    shift += count - hunk.lines[1].count;
  }
  return places;
}

std::string Diff::patch_to(const std::string& tree) const {
  const std::vector<std::string> arguments{"--binary", head_tree_, tree};
  std::string patch = diff_trees(repository_, kLargestText, arguments).output;
  // JSON holds only UTF-8, and a binary patch is ASCII.
  if (valid_utf8(patch) == patch) return patch;
  const TemporaryFolder folder;
  write_file(folder / "attributes", "* binary\n");
  return diff_trees(repository_, "core.attributesFile=" + (folder / "attributes").string(), arguments).output;
}

std::optional<std::string> Diff::tree_with_patch(const std::string& tree, const std::string& patch) const {
  const TemporaryFolder folder;
  repository_.run({.arguments = {"read-tree", tree}, .index = folder / "index"});
  // A merge does without the lines around the edit; it also takes a patch that is already there.
  const revisions::GitCall apply{{"apply", "--cached", "--3way", "--whitespace=nowarn"}, patch, folder / "index"};
  if (!patch.empty() && !repository_.attempt(apply).outcome.ok()) return std::nullopt;
  return repository_.run({.arguments = {"write-tree", "--missing-ok"}, .index = folder / "index"});
}

std::string Diff::tree_with_appended(const std::string& tree, const std::string& path, std::string_view text) const {
  launch::Captured file = repository_.attempt({.arguments = {"cat-file", "blob", tree + ':' + path}});
  if (!file.outcome.ok()) return "";
  return edit_tree(tree, fmt::format("100644 {}\t{}{}", write_blob(file.output.append(text)), path, '\0'));
}

}  // namespace whyslow::diagnose
