#include "workflows/diagnose/bisect/saved_steps.h"

#include <fmt/core.h>

#include "support/text.h"

namespace whyslow::bisect {
namespace {

// "finished" or "timeout", the older side's costs, "/", and the newer side's.
std::string batch_text(const std::optional<Batch>& batch) {
  if (!batch) return "unusable";
  std::string text = batch->timed_out ? "timeout" : "finished";
  for (const double cost : batch->older) text += fmt::format(" {}", cost);
  text += " /";
  for (const double cost : batch->newer) text += fmt::format(" {}", cost);
  return text;
}

std::optional<Batch> parse_batch(std::string_view text) {
  Batch batch{.timed_out = text.starts_with("timeout")};
  std::vector<double>* side = &batch.older;
  for (const std::string_view word : split(text)) {
    if (word == "/") side = &batch.newer;
    if (const auto cost = parse_number<double>(word)) side->push_back(*cost);
  }
  return batch.older.empty() || batch.newer.empty() ? std::nullopt : std::optional(batch);
}

}  // namespace

SavedSteps::SavedSteps(CommitTester& tester, fs::path file) : tester_(tester), file_(std::move(file)) {
  for (const std::string text = try_read_file(file_).value_or(""); const std::string_view line : split(text, "\n"))
    lines_.emplace_back(line);
}

std::string SavedSteps::remember(const std::string& question, const std::function<std::string()>& answer) {
  const std::string start = question + '\t';
  if (!is_resuming() || !lines_[next_].starts_with(start)) {
    lines_.resize(next_);
    lines_.push_back(start + answer());
    std::string text;
    for (const std::string& line : lines_) text += line + '\n';
    if (!file_.empty()) write_file(file_, text);
  }
  return lines_[next_++].substr(start.size());
}

std::optional<Batch> SavedSteps::sample(const CommitId& older, const CommitId& newer) {
  return parse_batch(
      remember(fmt::format("sample {} {}", older, newer), [&] { return batch_text(tester_.sample(older, newer)); }));
}

std::optional<double> SavedSteps::confirm(const CommitId& older, const CommitId& newer) {
  return parse_number<double>(remember(fmt::format("confirm {} {}", older, newer), [&] {
    const auto change = tester_.confirm(older, newer);
    return change ? fmt::format("{}", *change) : "none";
  }));
}

void SavedSteps::discard() const {
  std::error_code absent;
  fs::remove(file_, absent);
}

}  // namespace whyslow::bisect
