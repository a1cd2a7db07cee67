#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workflows/build/builder.h"

namespace whyslow::revisions {

// Finds the commits behind the lines of source_diff(). Git is asked once for each file, however many edits it has.
class Authorship {
 public:
  // Both sides need a `repository`.
  Authorship(const BuiltSide& base, const BuiltSide& head);

  // The commit that made a "+" line, given by its place in the head, or a "-" line, given by its place in the base. It
  // may lie on either side's branch. Empty for an uncommitted edit.
  std::optional<Commit> of_added(const std::string& file, int line) { return behind(head_, base_, file, line); }
  std::optional<Commit> of_removed(const std::string& file, int line) { return behind(base_, head_, file, line); }

 private:
  struct Tip {
    std::string commit;
    std::string exact;  // A child of `commit` that holds exactly the side's files, and so owns the uncommitted edits.
  };
  struct Origin {
    std::string commit;
    std::string file;
    int line = 0;
    bool boundary = false;  // The line is older than the range.
  };

  const std::string& ask(const std::vector<std::string>& arguments);
  std::optional<Commit> find(const std::string& hash);
  std::optional<Origin> blame(std::vector<std::string> range, const std::string& file, int line);
  std::optional<Commit> behind(const Tip& owner, const Tip& other, const std::string& file, int line);
  std::optional<Commit> moved_submodule(const Tip& owner, const Tip& other, const fs::path& file);
  std::optional<Commit> dropped(const Origin& origin, const std::string& end);

  const Repository& repository_;
  Tip base_;
  Tip head_;
  std::map<std::vector<std::string>, std::string> answers_;
  std::map<std::string, std::optional<Commit>> commits_;
};

}  // namespace whyslow::revisions
