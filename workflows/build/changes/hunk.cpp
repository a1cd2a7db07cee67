#include <fmt/core.h>

#include "support/phrases.h"
#include "workflows/build/changes/source_edits.h"

namespace whyslow::changes {
namespace {

constexpr int kContextLines = 3;
constexpr std::size_t kLongestShownLine = 400;

int first_changed_line(const Lines& lines) { return lines.count == 0 ? lines.first + 1 : lines.first; }

// How many equal lines there are from these on, in the direction of `step`.
int equal_lines(FilePair files, int base_line, int head_line, int step) {
  const auto has = [](const SourceFile* file, int line) {
    return file != nullptr && line > 0 && line <= file->line_count();
  };
  int count = 0;
  for (; count < kContextLines; ++count, base_line += step, head_line += step) {
    if (!has(files.base, base_line) || !has(files.head, head_line)) break;
    if (files.base->line(base_line) != files.head->line(head_line)) break;
  }
  return count;
}

void append_lines(std::string& hunk, char mark, const SourceFile* file, int first, int count, int most_lines) {
  for (int at = 0; file != nullptr && at < std::min(count, most_lines); ++at) {
    hunk += fmt::format("{}{}\n", mark, file->line(first + at).substr(0, kLongestShownLine));
  }
  if (count > most_lines) hunk += fmt::format("\\ {}\n", count_of(count - most_lines, "more line"));
}

}  // namespace

std::string hunk_of(const Edit& edit, FilePair files, std::string_view heading, int most_lines) {
  const int base = first_changed_line(edit.base);
  const int head = first_changed_line(edit.head);
  const int before = equal_lines(files, base - 1, head - 1, -1);
  const int after = equal_lines(files, base + edit.base.count, head + edit.head.count, 1);
  const auto range = [&](int first, const Lines& lines) {
    const int count = before + lines.count + after;
    return fmt::format("{},{}", count == 0 ? lines.first : first - before, count);
  };
  std::string hunk = fmt::format("@@ -{} +{} @@{}{}\n", range(base, edit.base), range(head, edit.head),
                                 heading.empty() ? "" : " ", heading);
  append_lines(hunk, ' ', files.head, head - before, before, most_lines);
  append_lines(hunk, '-', files.base, base, edit.base.count, most_lines);
  append_lines(hunk, '+', files.head, head, edit.head.count, most_lines);
  append_lines(hunk, ' ', files.head, head + edit.head.count, after, most_lines);
  return hunk;
}

}  // namespace whyslow::changes
