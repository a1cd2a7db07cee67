#include "collectors/formats/perf_script_lines.h"

#include <algorithm>
#include <array>

#include "collectors/formats/numbers.h"
#include "support/text.h"

namespace whyslow::formats::perf_script {
namespace {

// Takes the next word off the front of `text`.
std::string_view next_word(std::string_view& text) {
  const char* start = std::ranges::find_if_not(text, is_blank);
  const char* end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

// Of the '(' that pairs with a ')' at the very end.
std::size_t last_group_start(std::string_view text) {
  if (!text.ends_with(')')) return std::string_view::npos;
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

bool all_digits(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

bool is_hex(std::string_view word) {
  const auto is_hex_digit = [](char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); };
  return !word.empty() && word.size() <= 16 && std::ranges::all_of(word, is_hex_digit);
}

// "12", "12/13" or "-1".
bool is_thread_id(std::string_view word) {
  return !word.empty() && is_digit(word.back()) &&
         std::ranges::all_of(word, [](char c) { return is_digit(c) || c == '/' || c == '-'; });
}

bool is_cpu(std::string_view word) {
  return word.size() > 2 && word.front() == '[' && word.back() == ']' && is_thread_id(word.substr(1, word.size() - 2));
}

bool is_time(std::string_view word) {
  const auto is_mark = [](char c) { return c == '.' || c == ','; };
  return word.size() > 3 && word.back() == ':' && std::ranges::count_if(word, is_mark) <= 1 &&
         std::all_of(word.begin(), word.end() - 1, [&](char c) { return is_digit(c) || is_mark(c); });
}

// With the six or nine decimals that perf prints.
bool is_exact_time(std::string_view word) {
  constexpr std::size_t kLeastTail = std::string_view(".000000:").size();
  const std::size_t mark = word.find_first_of(".,");
  return mark != std::string_view::npos && word.size() - mark >= kLeastTail && is_time(word);
}

// Whether a word that ends in a colon is still part of the thread's name, as in "db 2 main: w". It is if the time
// follows, or if a name of 15 characters has room for it and an id and an event follow.
bool is_in_thread_name(std::string_view word, std::string_view rest, std::size_t end) {
  constexpr std::size_t kLongestName = 15;
  if (is_exact_time(word)) return false;
  const bool has_room = end <= kLongestName && !is_time(word);
  for (std::string_view previous, next; !(next = next_word(rest)).empty(); previous = next) {
    if (next.back() != ':' || !(is_thread_id(previous) || is_cpu(previous))) continue;
    if (has_room || is_exact_time(next)) return true;
  }
  return false;
}

// "2025-03-01"
bool is_date(std::string_view word) {
  return word.size() == 10 && word[4] == '-' && word[7] == '-' && is_thread_id(word);
}

// The letters of -F +misc, such as "K" for the kernel.
bool is_mode(std::string_view word) {
  return word.size() <= 3 && word.find_first_not_of("KUHGgMESp") == std::string_view::npos;
}

// perf pads a field to its width, and that tells a period from a thread id, and an address from a word such as "add".
bool fills_width(std::string_view previous, std::string_view word, std::ptrdiff_t width) {
  return word.end() - previous.end() > width;
}

// The words before the time or event. A thread's name has at most 15 characters.
class LeadingWords {
 public:
  bool add(std::string_view word) {
    if (count_ == words_.size()) return false;
    words_[count_++] = word;
    return true;
  }
  std::size_t count() const { return count_; }
  std::string_view from_end(std::size_t back) const { return back < count_ ? words_[count_ - 1 - back] : ""; }
  std::string_view pop() { return words_[--count_]; }
  std::string_view joined() const { return count_ == 0 ? "" : std::string_view(words_[0].begin(), from_end(0).end()); }

 private:
  std::array<std::string_view, 14> words_;
  std::size_t count_ = 0;
};

}  // namespace

std::optional<SampleLine> parse_sample_line(std::string_view line) {
  SampleLine sample;
  LeadingWords words;
  const char* const start = without_blanks(line).data();
  std::string_view word;
  while (!(word = next_word(line)).empty()) {
    const bool after_ids = words.count() >= 2 && (is_thread_id(words.from_end(0)) || is_cpu(words.from_end(0)));
    if (word.back() == ':' && (after_ids || is_time(word)) && !is_in_thread_name(word, line, word.end() - start)) break;
    if (!words.add(word)) return std::nullopt;
  }
  sample.is_certain = !word.empty();
  if (is_time(word)) {
    std::string_view ahead = line;
    const std::string_view time = word;
    sample.time = time.substr(0, time.size() - 1);
    word = next_word(ahead);
    if (all_digits(word) && !fills_width(time, word, 16)) {
      sample.period = parse_number<std::uint64_t>(word);
      line = ahead;
      word = next_word(ahead);
    }
    if (word.ends_with(':') || word.starts_with("PERF_RECORD_")) {
      line = ahead;
    } else {
      word = {};
    }
  } else if (words.count() >= 2 && all_digits(words.from_end(0)) &&
             fills_width(words.from_end(1), words.from_end(0), 10)) {
    sample.period = parse_number<std::uint64_t>(words.pop());
  }
  sample.event = word.ends_with(':') ? word.substr(0, word.size() - 1) : word;
  sample.rest = line;
  if (is_date(words.from_end(1))) {  // With the time of day, from -F +tod.
    words.pop();
    words.pop();
  }
  if ((is_thread_id(words.from_end(1)) || is_cpu(words.from_end(1))) && is_mode(words.from_end(0))) words.pop();
  if (is_cpu(words.from_end(0))) words.pop();
  if (is_thread_id(words.from_end(0))) {
    const std::string_view ids = words.pop();
    sample.thread_id = ids.substr(ids.find('/') + 1);
  }
  sample.thread = words.joined();
  if (!sample.is_certain && ((sample.thread_id.empty() && !sample.period) || sample.thread.empty()))
    return std::nullopt;
  return sample;
}

std::optional<FrameLine> parse_frame_line(std::string_view line) {
  const std::string_view address = next_word(line);
  if (!is_hex(address)) return std::nullopt;
  FrameLine frame{.symbol = line, .in_kernel = address.size() == 16 && address.starts_with("ffff")};
  // Both the symbol and the module's path may hold parentheses. The module's pair is the last, after a space.
  if (const std::size_t open = last_group_start(line);
      open != std::string_view::npos && open > 0 && is_blank(line[open - 1])) {
    frame.module = line.substr(open + 1, line.size() - open - 2);
    frame.symbol = line.substr(0, open);
  }
  frame.symbol = without_blanks(frame.symbol);
  const std::size_t offset = frame.symbol.rfind("+0x");
  if (offset != std::string_view::npos && is_hex(frame.symbol.substr(offset + 3))) {
    frame.symbol = frame.symbol.substr(0, offset);
  }
  frame.in_kernel |=
      frame.module.starts_with("[kernel") || frame.module.ends_with("/vmlinux") || frame.module.ends_with(".ko");
  return frame;
}

std::string_view frame_text_in(std::string_view rest) {
  std::string_view found = rest;
  std::string_view previous = rest.substr(0, 0);
  for (std::string_view ahead = rest, word; !(word = next_word(ahead)).empty(); previous = word) {
    if (is_hex(word) && fills_width(previous, word, 16)) found = {word.begin(), rest.end()};
  }
  // Further fields, such as registers, follow the module.
  int depth = 0;
  for (std::size_t at = std::min(found.find(" (/"), found.find(" ([")); at < found.size(); ++at) {
    if (found[at] == '(') ++depth;
    if (found[at] == ')' && --depth == 0) return found.substr(0, at + 1);
  }
  return found;
}

bool is_machine_state(std::string_view line) {
  return line.starts_with(" ilen:") || line.starts_with(" insn:") || line.starts_with(" ABI:");
}

}  // namespace whyslow::formats::perf_script
