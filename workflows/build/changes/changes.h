#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What differs between two sides, in source and in machine code. Plain data, which find_changes.h fills.
namespace whyslow::changes {

// Where `count` is 0, the other side's lines would come after line `first`.
struct Lines {
  std::string file;  // Relative to the repository; empty on the side where the file does not exist.
  int first = 0;
  int count = 0;
};

// One run of changed lines, cut where it crosses from one function or declaration into the next.
struct Edit {
  Lines base;
  Lines head;
  int line = 0;        // To show: its first changed line of code, in the head unless it only removes.
  std::string hunk;    // Unified, with context and an "@@" line that names the function or declaration around it.
  std::string commit;  // Empty for an uncommitted edit, and for one that no profiled function is linked to.
  std::string subject;
  std::string function;     // The one around it, by its name in the head if it has one; empty outside functions.
  bool cosmetic = false;    // Only comments, spaces, names or the place of code changed, or the file is documentation.
  bool build_file = false;  // A Makefile, CMakeLists.txt or the like.
  std::vector<std::string> identifiers;  // On its changed lines.
  // Outside functions: the macro, constant, variable or type that it changes (for a member, the class too), and in a
  // build file the -D macros. Then the declarations that use those, such as B in "B = A * 2".
  std::vector<std::string> declares;
};

// A function on one side.
struct Definition {
  std::string name;  // As in profiles. One that no profile has is named from its source, without template arguments.
  std::string file;  // Relative to the repository where it lies inside.
  int first_line = 0;
  int last_line = 0;
};

enum class SourceChange { unknown, none, cosmetic, edited, added, removed };

// With addresses and line numbers masked. `moved` is identical code at another address. A function that exists only
// inlined is `identical` where all that hold it are, and else `unknown`.
enum class CodeChange { unknown, identical, moved, differs };

// A rename or a move shows as another name or file. A lambda's edits are not those of the function around it.
struct Function {
  std::optional<Definition> base;
  std::optional<Definition> head;
  SourceChange source = SourceChange::unknown;
  CodeChange code = CodeChange::unknown;
  std::vector<std::size_t> edits;  // Those inside it that are not cosmetic, as indices into Changes::edits.
  std::vector<std::size_t> uses;   // Edits outside functions that declare something that it mentions.

  const Definition& latest() const { return head ? *head : *base; }
};

// From the debug information of profiled code. A compiler's name and version count as one flag.
struct FlagChange {
  std::vector<std::string> removed;
  std::vector<std::string> added;
  std::vector<std::string> files;  // Of the profiled functions that were compiled so.
};

// By file, then by line.
using SourceLines = std::map<std::string, std::map<int, std::string>>;

struct Changes {
  bool knows_source = false;
  std::vector<Edit> edits;
  // Each profiled function of the user's code, each function with an edit, and each that uses one.
  std::vector<Function> functions;
  std::vector<FlagChange> flags;
  // The lines that profiles have frames at, by Definition::file.
  SourceLines base_lines;
  SourceLines head_lines;
  // What precedes the repository's files in each side's frames; empty for prebuilt programs.
  std::string base_root;
  std::string head_root;
  std::vector<std::string> remarks;  // What could not be compared, and why.
};

std::string to_json(const Changes& changes);
// Throws Failure, with `file` in the message.
Changes parse_changes(std::string_view json, const std::string& file);

}  // namespace whyslow::changes
