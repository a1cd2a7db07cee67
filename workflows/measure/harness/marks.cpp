#include "workflows/measure/harness/marks.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "support/failure.h"
#include "support/text.h"

namespace whyslow::harness {
namespace {

constexpr std::size_t kLongestMark = 4096;
constexpr std::size_t kMostNames = 1000;
constexpr std::uint64_t kStartingTimeNs = 5'000'000;  // From this reader's creation to the program's start, at most.
constexpr std::uint64_t kWritingTimeNs = 1'000'000;   // From a mark's time until it is surely in the file.

std::uint64_t monotonic_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of(kSpaces));
  rest = trim(rest.substr(word.size()));
  return word;
}

// printf writes a decimal comma in many locales.
std::optional<double> mark_number(std::string_view word) {
  const auto number = parse_number<double>(replace_all(std::string(word), ",", "."));
  constexpr double kLargest = 1e100;  // Sums and products of these stay finite.
  return number && std::abs(*number) < kLargest ? number : std::nullopt;
}

// A count that may be left out is 1.
std::optional<double> mark_count(std::string_view word) {
  const auto count = word.empty() ? 1 : mark_number(word);
  return count >= 0 ? count : std::nullopt;
}

}  // namespace

MarksReader::MarksReader(const fs::path& path)
    : file_(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600)), created_at_(monotonic_now()) {
  if (!file_) throw system_failure("create " + path.string());
}

std::string_view MarksReader::phase_at(std::uint64_t time) {
  if (time >= read_up_to_) catch_up();
  const auto next = std::ranges::upper_bound(changes_, time, {}, [](const auto& change) { return change.first; });
  return next == changes_.begin() ? std::string_view() : std::prev(next)->second;
}

Marks MarksReader::finish(double process_ns) {
  // After a profiled run, symbols were read since the end; then the start is the better guide.
  const std::uint64_t ended = std::min<std::uint64_t>(monotonic_now(), created_at_ + process_ns + kStartingTimeNs);
  catch_up();
  if (!partial_line_.empty()) read_line(partial_line_);  // It may be cut by a kill, which is no fault of the program.
  if (!has_exited_) advance_to(ended);
  return std::move(marks_);
}

void MarksReader::catch_up() {
  read_up_to_ = monotonic_now() - kWritingTimeNs;
  std::array<char, 1 << 16> block;
  for (ssize_t size = 0; marks_.invalid.empty() && (size = read(file_.get(), block.data(), block.size())) > 0;) {
    partial_line_.append(block.data(), size);
    std::string_view rest = partial_line_;
    while (marks_.invalid.empty() && (contains(rest, "\n") || rest.size() > kLongestMark)) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      ++lines_;
      if (line.size() <= kLongestMark && read_line(line)) continue;
      if (!marks_.invalid.empty()) break;
      marks_.invalid = fmt::format("line {} of its marks is not understood: '{:.60}'", lines_, trim(line));
    }
    partial_line_.erase(0, partial_line_.size() - rest.size());
  }
}

bool MarksReader::read_line(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view rest = trim(line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  const std::string_view kind = take_word(rest);
  if (kind.empty()) return true;
  if (kind == "metric") return read_metric(rest);
  if (kind == "invalid") {
    marks_.invalid = rest.empty() ? "no reason given" : rest;
    return true;
  }
  if (kind == "latency") {
    const auto latency = mark_number(take_word(rest));
    const auto count = mark_count(rest);
    if (latency >= 0 && count > 0) marks_.latencies.emplace_back(*latency, *count);
    return latency >= 0 && count;
  }

  const auto time = parse_number<std::uint64_t>(take_word(rest));
  const auto count = kind == "phase" ? 0 : mark_count(rest);
  if (!time || !count) return false;
  if (*time < created_at_ || *time > monotonic_now()) {
    marks_.invalid = fmt::format("the time in line {} of its marks is not in nanoseconds on CLOCK_MONOTONIC", lines_);
    return false;
  }
  if (kind == "waited") {
    marks_.waited[static_cast<double>(*time)] = *count;
    return true;
  }
  advance_to(*time);
  has_exited_ = kind == "exit";
  if (has_exited_) return true;
  if (kind == "begin") {
    begin_region();
  } else if (kind == "end" && (open_regions_ > 0 || !current_phase().empty())) {
    marks_.operations += *count;
    if (open_regions_ == 0 || --open_regions_ == 0) phase_ = {};
  } else if (kind == "end") {
    marks_.invalid = fmt::format("line {} of its marks ends a region that never began", lines_);
  } else if (kind == "phase" && phase_names_.size() < kMostNames) {
    phase_ = *phase_names_.emplace(rest).first;
  } else if (kind == "backlog") {
    marks_.backlog.push_back(*count);
    return true;
  } else {
    return false;
  }
  changes_.emplace_back(latest_mark_, current_phase());
  return true;
}

bool MarksReader::read_metric(std::string_view rest) {
  const auto value = mark_number(take_word(rest));
  const std::string_view direction = take_word(rest);
  const std::string_view unit = take_word(rest);
  if (!value || (direction != "lower" && direction != "higher") || rest.empty()) return false;
  auto metric = std::ranges::find(marks_.metrics, rest, &Marks::Metric::name);
  if (metric == marks_.metrics.end()) {
    metric = marks_.metrics.insert(
        metric, {std::string(rest), std::string(unit), direction == "lower" ? Better::lower : Better::higher, {}});
  }
  metric->values.push_back(*value);
  return metric->unit == unit && marks_.metrics.size() <= kMostNames;
}

// Threads can write their marks slightly out of order, so time only moves forward.
void MarksReader::advance_to(std::uint64_t time) {
  if (time <= latest_mark_) return;
  const double passed = time - std::exchange(latest_mark_, time);
  if (current_phase().empty()) return;
  marks_.measured_ns += passed;
  marks_.spans.push_back({static_cast<double>(time) - passed, static_cast<double>(time), std::string(phase_)});
  if (phase_.empty()) return;
  const auto known = std::ranges::find_if(marks_.phase_ns, [&](const auto& phase) { return phase.first == phase_; });
  (known != marks_.phase_ns.end() ? *known : marks_.phase_ns.emplace_back(phase_, 0)).second += passed;
}

void MarksReader::begin_region() {
  if (open_regions_++ == 0) phase_ = {};
  if (marks_.regions++ > 0) return;
  // Phases so far were set-up.
  marks_.measured_ns = 0;
  marks_.operations = 0;
  marks_.phase_ns.clear();
  marks_.spans.clear();
}

std::string_view MarksReader::current_phase() const {
  if (open_regions_ > 0) return phase_.empty() ? kMeasuredPhase : phase_;
  return marks_.regions == 0 ? phase_ : std::string_view();
}

}  // namespace whyslow::harness
