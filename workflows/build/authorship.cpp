#include "workflows/build/authorship.h"

#include <set>

#include "support/text.h"

namespace whyslow::revisions {
namespace {

std::string exact_commit(const BuiltSide& side) {
  return side.repository->git({"commit-tree", "--no-gpg-sign", "-m", "side", "-p", side.description.commit, side.tree});
}

}  // namespace

Authorship::Authorship(const BuiltSide& base, const BuiltSide& head)
    : repository_(*head.repository),
      base_{base.description.commit, exact_commit(base)},
      head_{head.description.commit, exact_commit(head)} {}

// Empty where git fails.
const std::string& Authorship::ask(const std::vector<std::string>& arguments) {
  const auto [known, is_new] = answers_.try_emplace(arguments);
  if (!is_new) return known->second;
  launch::Captured ran = repository_.attempt({.arguments = arguments});
  if (ran.outcome.ok()) known->second = std::move(ran.output);
  return known->second;
}

std::optional<Commit> Authorship::find(const std::string& hash) {
  const auto [known, is_new] = commits_.try_emplace(hash);
  if (is_new) known->second = repository_.find(hash);
  return known->second;
}

// Each entry is "COMMIT FIRST_THERE FIRST_HERE COUNT", facts about a commit that is new, and "filename PATH".
std::optional<Authorship::Origin> Authorship::blame(std::vector<std::string> range, const std::string& file, int line) {
  // An empty --ignore-revs-file would still have git open the configured one, which may not exist.
  range.insert(range.begin(), {"blame", "--incremental", "--no-textconv", "--no-ignore-revs-file"});
  range.insert(range.end(), {"--", file});
  constexpr std::string_view kFileKey = "filename ";
  std::set<std::string_view> boundaries;
  std::vector<std::string_view> header;
  for (const std::string_view row : split(ask(range), "\n")) {
    if (header.empty()) header = split(row);
    if (row == "boundary") boundaries.insert(header.at(0));
    if (!row.starts_with(kFileKey)) continue;
    const auto number = [&](size_t field) { return parse_number<int>(header.at(field)).value_or(0); };
    if (const int offset = line - number(2); offset >= 0 && offset < number(3)) {
      return Origin{std::string(header[0]), row.ends_with('"') ? file : std::string(row.substr(kFileKey.size())),
                    number(1) + offset, boundaries.contains(header[0])};
    }
    header.clear();
  }
  return std::nullopt;
}

// A file of a submodule has no history here, but the submodule's pointer has.
std::optional<Commit> Authorship::moved_submodule(const Tip& owner, const Tip& other, const fs::path& file) {
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (!ask({"ls-tree", owner.commit, "--", folder}).starts_with("160000")) continue;
    return find(std::string(trim(ask({"rev-list", "-1", other.commit + "..." + owner.commit, "--", folder}))));
  }
  return std::nullopt;
}

// The commit on the way from `origin` to `end` that dropped the line.
std::optional<Commit> Authorship::dropped(const Origin& origin, const std::string& end) {
  const auto last = blame({"--reverse", origin.commit + ".." + end}, origin.file, origin.line);
  if (!last) return std::nullopt;
  const auto later = split(
      ask({"rev-list", "--reverse", "--topo-order", "--ancestry-path", last->commit + ".." + end, "--", last->file}));
  return later.empty() || later.front() == end ? std::nullopt : find(std::string(later.front()));
}

// A line that only `owner` has was either written on its branch, or dropped on the other's.
std::optional<Commit> Authorship::behind(const Tip& owner, const Tip& other, const std::string& file, int line) {
  const auto origin = blame({other.commit + ".." + owner.exact}, file, line);
  if (!origin) return std::nullopt;
  if (origin->commit == owner.exact) return moved_submodule(owner, other, file);
  return origin->boundary ? dropped(*origin, other.exact) : find(origin->commit);
}

}  // namespace whyslow::revisions
