#include "workflows/revisions/edits.h"

#include <fmt/core.h>

#include "support/text.h"

namespace whyslow::revisions {
namespace {

// A commit that holds exactly the side's files. It sits on top of the side's own, and owns the uncommitted edits.
std::string exact_commit(const Side& side) {
  return side.repository->git({"commit-tree", "--no-gpg-sign", "-m", "side", "-p", side.description.commit, side.tree});
}

struct Origin {
  std::string commit;
  std::string line;
  std::string file;
  bool boundary = false;
};

std::optional<Origin> blame(const Repository& repository, std::vector<std::string> range, const std::string& file,
                            const std::string& line) {
  range.insert(range.begin(), {"blame", "--porcelain", "--no-textconv", "--ignore-revs-file=", "-L", line + ",+1"});
  range.insert(range.end(), {"--", file});
  const auto blamed = repository.attempt({.arguments = range});
  const auto lines = split(blamed.output, "\n");
  if (!blamed.outcome.ok() || lines.empty()) return std::nullopt;
  const auto header = split(lines[0]);
  Origin origin{std::string(header.at(0)), std::string(header.at(1)), file};
  for (const std::string_view field : lines) {
    constexpr std::string_view kFileKey = "filename ";
    if (field == "boundary") origin.boundary = true;
    if (field.starts_with(kFileKey) && !field.ends_with('"')) origin.file = field.substr(kFileKey.size());
  }
  return origin;
}

// A file of a submodule has no history here, but the submodule's pointer has.
std::optional<Commit> commit_that_moved_submodule(const Side& owner, const Side& other, const fs::path& file) {
  const Repository& repository = *owner.repository;
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (!repository.git({"ls-tree", owner.description.commit, "--", folder}).starts_with("160000")) continue;
    const std::string range = other.description.commit + "..." + owner.description.commit;
    return repository.find(repository.git({"rev-list", "-1", range, "--", folder}));
  }
  return std::nullopt;
}

// The commit on the way from `origin` to `end` that dropped the line.
std::optional<Commit> commit_that_dropped(const Repository& repository, const Origin& origin, const std::string& end) {
  const auto last = blame(repository, {"--reverse", origin.commit + ".." + end}, origin.file, origin.line);
  if (!last) return std::nullopt;
  const std::string later = repository.git(
      {"rev-list", "--reverse", "--topo-order", "--ancestry-path", last->commit + ".." + end, "--", last->file});
  const auto commits = split(later);
  return commits.empty() ? std::nullopt : repository.find(std::string(commits.front()));
}

// A line that only `owner` has was either written on its branch, or dropped on the other's.
std::optional<Commit> commit_behind(const Side& owner, const Side& other, const std::string& file, int line) {
  const Repository& repository = *owner.repository;
  const std::string top = exact_commit(owner);
  const auto origin = blame(repository, {other.description.commit + ".." + top}, file, std::to_string(line));
  if (!origin) return std::nullopt;
  if (origin->commit == top) return commit_that_moved_submodule(owner, other, file);
  if (!origin->boundary) return repository.find(origin->commit);
  const std::string end = exact_commit(other);
  auto dropper = commit_that_dropped(repository, *origin, end);
  return dropper && dropper->hash == end ? std::nullopt : dropper;
}

}  // namespace

std::string source_diff(const Side& base, const Side& head, int context_lines) {
  const std::string diff =
      head.repository->git({"-c", "diff.suppressBlankEmpty=false", "diff-tree", "-p", "-M", "--histogram",
                            fmt::format("-U{}", context_lines), base.tree, head.tree});
  return diff.empty() ? diff : diff + '\n';
}

std::vector<std::string> changed_files(const Side& base, const Side& head) {
  return records(head.repository->git({"diff-tree", "-r", "-z", "--name-only", base.tree, head.tree}));
}

std::optional<Commit> commit_that_added(const Side& base, const Side& head, const std::string& file, int line) {
  return commit_behind(head, base, file, line);
}

std::optional<Commit> commit_that_removed(const Side& base, const Side& head, const std::string& file, int line) {
  return commit_behind(base, head, file, line);
}

}  // namespace whyslow::revisions
