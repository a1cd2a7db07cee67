#include "workflows/store/history/record.h"

#include <fmt/core.h>

#include <cmath>

#include "support/failure.h"
#include "support/phrases.h"
#include "support/text.h"

namespace whyslow::history {
namespace {

constexpr std::string_view kRecordMark = "whyslow-history";
constexpr int kRecordVersion = 1;

constexpr std::pair<std::string_view, std::string Record::*> kRecordFields[] = {{"id", &Record::id},
                                                                                {"commit", &Record::commit},
                                                                                {"subject", &Record::subject},
                                                                                {"uncommitted", &Record::uncommitted},
                                                                                {"commit_time", &Record::commit_time},
                                                                                {"depth", &Record::depth},
                                                                                {"time", &Record::time},
                                                                                {"added", &Record::added},
                                                                                {"machine", &Record::machine},
                                                                                {"compiler", &Record::compiler},
                                                                                {"rerun", &Record::rerun},
                                                                                {"profiles", &Record::profiles}};

// The columns of a "case" line; the median and the samples follow them.
constexpr std::string Entry::*kEntryColumns[] = {&Entry::name,     &Entry::metric,  &Entry::unit,  &Entry::better,
                                                 &Entry::workload, &Entry::machine, &Entry::status};

constexpr std::string_view kEscaped = "\\\t\n\r";
constexpr std::string_view kEscapeLetters = "\\tnr";

void append_cell(std::string& text, std::string_view cell) {
  text += '\t';
  for (const char letter : cell) {
    const std::size_t escape = kEscaped.find(letter);
    if (escape != std::string_view::npos) text += '\\';
    text += escape == std::string_view::npos ? letter : kEscapeLetters[escape];
  }
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

std::string take_cell(std::string_view& line) {
  const std::string_view cell = take_until(line, '\t');
  if (cell.find('\\') == std::string_view::npos) return std::string(cell);
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const std::size_t escape =
        cell[at] == '\\' && at + 1 < cell.size() ? kEscapeLetters.find(cell[++at]) : std::string_view::npos;
    text += escape == std::string_view::npos ? cell[at] : kEscaped[escape];
  }
  return text;
}

}  // namespace

bool is_hash(std::string_view commit) {
  return commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string short_label(const std::string& commit) { return is_hash(commit) ? short_commit(commit) : commit; }

std::string to_text(const Record& record) {
  std::string text = fmt::format("{}\t{}\n", kRecordMark, kRecordVersion);
  for (const auto& [name, field] : kRecordFields) {
    if ((record.*field).empty()) continue;
    append_cell(text += name, record.*field);
    text += '\n';
  }
  for (const Entry& entry : record.entries) {
    text += "case";
    for (const auto column : kEntryColumns) append_cell(text, entry.*column);
    text += fmt::format("\t{}\t{}\n", entry.median, entry.samples);
  }
  return text + "end\n";
}

Record parse_record(std::string_view text, std::string_view source) {
  Record record;
  for (int number = 1; !text.empty(); ++number) {
    const auto damaged = [&](std::string_view cause) {
      return Failure(fmt::format("{}, line {}: {}", source, number, cause));
    };
    std::string_view line = trim(take_until(text, '\n'), "\r");
    const std::string_view kind = take_until(line, '\t');
    if (number == 1) {
      const auto version = parse_number<int>(take_cell(line));
      if (!kind.ends_with(kRecordMark) || !version) throw damaged("this is no record of whyslow's");
      if (*version > kRecordVersion) throw damaged("a newer whyslow wrote this record");
    } else if (kind == "end") {
      return record;
    } else if (kind == "case") {
      Entry& entry = record.entries.emplace_back();
      for (const auto column : kEntryColumns) entry.*column = take_cell(line);
      const auto median = parse_number<double>(take_until(line, '\t'));
      if (!median || !std::isfinite(*median)) throw damaged("the case has no median");
      entry.median = *median;
      entry.samples = take_cell(line);
    } else {
      for (const auto& [name, field] : kRecordFields) {
        if (name == kind) record.*field = take_cell(line);
      }
    }
  }
  throw Failure(fmt::format("{} is cut short", source));
}

}  // namespace whyslow::history
