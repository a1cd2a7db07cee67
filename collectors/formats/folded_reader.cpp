// Folded stacks: "root;...;leaf COUNT" on each line, or "root;...;leaf BEFORE AFTER" on every line.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/formats/numbers.h"
#include "collectors/formats/reader.h"
#include "collectors/formats/stack_memo.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

struct CountedText {
  std::string_view text;  // What stands before the count.
  double count = 0;
  bool ambiguous = false;  // "1,234" is a fraction in some countries and a thousand in others.
};

// "12,5", "1,234,567", "1,234.5" or "1.234,5".
std::optional<CountedText> parse_localised(std::string_view word) {
  const std::size_t last = word.find_last_of(".,");
  if (last == std::string_view::npos) return std::nullopt;
  const bool only_groups = word.find(word[last]) != last;
  const std::string_view whole = only_groups ? word : word.substr(0, last);
  std::string plain;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    const bool is_mark = whole[at] == '.' || whole[at] == ',';
    if (is_mark && (whole.size() - at) % 4 != 0) return std::nullopt;
    if (!is_mark) plain += whole[at];
  }
  if (!only_groups) plain.append(".").append(word.substr(last + 1));
  const auto count = parse_number<double>(plain);
  if (!count) return std::nullopt;
  const bool could_be_group = word.size() - last == 4 && last >= 1 && last <= 3 && word[0] != '0';
  return CountedText{.count = *count, .ambiguous = !only_groups && could_be_group};
}

std::optional<CountedText> split_count(std::string_view line) {
  if (line.empty() || !(is_digit(line.back()) || line.back() == '.')) return std::nullopt;
  std::size_t start = line.size();
  while (start > 0 && !is_blank(line[start - 1])) --start;
  if (start == 0) return std::nullopt;
  std::string_view word = line.substr(start);
  if (word.front() == '+') word.remove_prefix(1);
  std::optional<CountedText> counted;
  if (const auto whole = parse_number<std::uint64_t>(word)) {
    counted = {.count = static_cast<double>(*whole)};
  } else if (const auto real = parse_number<double>(word)) {
    counted = {.count = *real};
  } else {
    counted = parse_localised(word);
  }
  while (start > 0 && is_blank(line[start - 1])) --start;
  if (counted) counted->text = line.substr(0, start);
  return counted;
}

// "#private;leaf 3" is a stack.
bool is_folded_comment(std::string_view line) {
  line = without_blanks(line);
  if (line.empty()) return true;
  const std::size_t mark = line.front() == '#' ? 1 : line.starts_with("//") ? 2 : 0;
  return mark > 0 && (line.size() == mark || is_blank(line[mark]) || !contains(line, ";"));
}

bool looks_like_title(std::string_view text) {
  return contains(text, " ") && text.find_first_of(";:(") == std::string_view::npos;
}

// A name can end in a number too, as in "worker 1 250". So two counts must stand on every line, and the callers of
// the leaves must not all end in numbers as well.
bool has_two_counts(std::string_view head) {
  int lines = 0;
  int callers = 0;
  int numbered_callers = 0;
  for (std::string_view rest = head; !rest.empty();) {
    const std::string_view line = take_whole_line(rest, head);
    const auto last = is_folded_comment(line) ? std::nullopt : split_count(line);
    if (!last) continue;
    const auto first = split_count(last->text);
    if (!first || first->text.empty()) {
      const bool is_title = lines == 0 && looks_like_title(last->text);
      const bool is_cut = lines > 2 && line.end() == head.end();
      if (is_title || is_cut) continue;
      return false;
    }
    ++lines;
    if (const std::size_t leaf = line.rfind(';'); leaf != std::string_view::npos) {
      ++callers;
      if (split_count(line.substr(0, leaf))) ++numbered_callers;
    }
  }
  return lines > 0 && (callers == 0 || numbered_callers < callers);
}

std::size_t common_prefix(std::string_view left, std::string_view right) {
  constexpr std::size_t kStep = 32, kWord = 8;
  const std::size_t size = std::min(left.size(), right.size());
  std::size_t at = 0;
  while (at + kStep <= size && std::memcmp(left.data() + at, right.data() + at, kStep) == 0) at += kStep;
  while (at + kWord <= size && std::memcmp(left.data() + at, right.data() + at, kWord) == 0) at += kWord;
  while (at < size && left[at] == right[at]) ++at;
  return at;
}

// Turns "a;b;c" into a stack. Neighbouring lines mostly begin alike, and that part is not looked up again.
class FoldedStacks {
 public:
  explicit FoldedStacks(Reading& reading) : reading_(reading) {}

  // Whole stacks are looked up only while many repeat, which none do in a merged file.
  StackId intern(std::string_view text) {
    const bool many_repeat = repeats_ * 16 > ++lines_;
    if (const auto known = many_repeat ? repeated_.find(TextKey(text)) : repeated_.end(); known != repeated_.end()) {
      ++repeats_;
      return known->second;
    }
    const std::size_t nodes = reading_.profile.stack_count();
    const StackId stack = parse(text);
    if (reading_.profile.stack_count() == nodes) ++repeats_;
    if (many_repeat) repeated_.emplace(TextKey(text), stack);
    return stack;
  }

 private:
  struct Step {
    std::size_t next = 0;  // Where the following frame starts.
    StackId stack{};
  };

  StackId parse(std::string_view text) {
    const std::size_t shared = common_prefix(text, previous_);
    while (!path_.empty() && path_.back().next >= shared) path_.pop_back();
    previous_.resize(shared);
    previous_.append(text.substr(shared));
    Step step = path_.empty() ? Step{} : path_.back();
    while (step.next < text.size()) {
      const std::size_t end = frame_end(text, step.next);
      const std::string_view name = without_blanks(text.substr(step.next, end - step.next));
      step.next = end + 1;
      if (name.empty()) continue;
      step.stack = reading_.profile.push(step.stack, frame_named(name));
      path_.push_back(step);
    }
    reading_.check_depth(path_.size());
    return step.stack;
  }

  // By the name's hash alone: fetching the known name to compare it would take as long as all the rest.
  FrameId frame_named(std::string_view name) {
    const auto [entry, is_new] = frames_.try_emplace(TextKey(name));
    if (is_new) entry->second = reading_.frame_named(name);
    return entry->second;
  }

  // The "; " of a Rust array type, as in "[u8; 4]", is part of the name.
  static std::size_t frame_end(std::string_view text, std::size_t start) {
    std::ptrdiff_t open_brackets = 0;
    for (;;) {
      const std::size_t end = std::min(text.find(';', start), text.size());
      if (end + 1 >= text.size() || text[end + 1] != ' ') return end;
      const std::string_view piece = text.substr(start, end - start);
      open_brackets += std::ranges::count(piece, '[') - std::ranges::count(piece, ']');
      if (open_brackets <= 0) return end;
      start = end + 1;
    }
  }

  Reading& reading_;
  std::string previous_;
  std::vector<Step> path_;
  StackMemo repeated_;
  absl::flat_hash_map<TextKey, FrameId> frames_;
  std::uint64_t lines_ = 0;
  std::uint64_t repeats_ = 0;
};

}  // namespace

bool is_folded(std::string_view head) {
  if (contains(head.substr(0, 512), std::string_view("\0", 1))) return false;
  const auto lines = first_lines(head);
  if (lines.empty()) return head.size() >= kHeadBytes && !head.starts_with('#') && contains(head, ";");
  int counted = 0;
  int other = 0;
  for (const std::string_view line : lines) {
    if (is_folded_comment(line)) continue;
    const auto stack = split_count(line);
    // Prose and tables have lines that end in a number too, but those have many words and no ';'.
    if (stack && contains(stack->text, ";")) {
      counted += 10;
    } else if (stack && (split(stack->text).size() <= 2 || lines.size() == 1 || other == 0)) {
      ++counted;
    } else {
      ++other;
    }
  }
  return counted > 0 && counted >= other;
}

void read_folded(Reading& reading) {
  Input& input = reading.input;
  reading.two_columns = has_two_counts(input.peek(kHeadBytes));
  if (reading.two_columns) {
    reading.profile = Profile({{"before", "count"}, {"after", "count"}}, 1);
    reading.notes.emplace_back("each line has two counts, read as 'before' and 'after'");
  } else {
    reading.profile = Profile({SampleType{"samples", "count"}});
  }
  FoldedStacks stacks(reading);
  while (const auto line = input.next_line()) {
    if (is_folded_comment(*line)) continue;
    const auto last = split_count(*line);
    if (!last) {
      if (!input.line_was_ended() && contains(*line, ";")) input.fail_cut_short("a stack, before its count");
      reading.skip_line();
      continue;
    }
    const auto first = reading.two_columns ? split_count(last->text) : last;
    if (!first && reading.profile.samples().empty()) {
      reading.skip_line();
      continue;
    }
    if (!first) input.fail("this line has one count, and the lines above it have two");
    if (first->ambiguous || last->ambiguous) {
      input.fail(fmt::format("the comma in '{}' may mark decimals or thousands. Write 1.234 or 1234.",
                             trim(line->substr(first->text.size()))));
    }
    reading.check_line_end();
    const double counts[] = {first->count, last->count};
    reading.add({stacks.intern(first->text)}, std::span(counts, reading.two_columns ? 2 : 1));
  }
}

}  // namespace whyslow::formats
