#include <cmath>
#include <utility>

#include "collectors/results/gbench.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// Google Benchmark's console table.
namespace whyslow::results {
namespace {

// "24.69k", "1.5Gi/s" or "20ns".
std::optional<double> parse_counter(std::string_view counter, std::string_view text) {
  static const Pattern parts(R"((-?[\d.,]+(?:e[-+]\d+)?)([yzafpnumkKMGTPEZY]?)(i?)(?:/?s)?$)");
  std::string_view digits, prefix, binary;
  if (!parts.match(text, digits, prefix, binary)) return std::nullopt;
  const auto number = parse_printed(digits);
  if (!number) return std::nullopt;
  constexpr std::string_view kPrefixes = "yzafpnum kMGTPEZY";
  const auto step = static_cast<int>(kPrefixes.find(prefix.empty() ? ' ' : prefix == "K" ? 'k' : prefix[0])) - 8;
  // Releases before 1.8 count bytes in steps of 1024 without saying so.
  return number->value * std::pow(step > 0 && (!binary.empty() || counter == "bytes_per_second") ? 1024 : 1000, step);
}

// Either NAME=VALUE, or bare values under headings. A label may follow.
void read_counters(std::string_view rest, const std::vector<std::string_view>& headings, gbench::Row& row) {
  for (const std::string_view word : split(rest)) {
    const std::size_t equals = word.rfind('=');
    const bool tabular = row.counters.size() < headings.size();
    if (!tabular && equals == std::string_view::npos) return;
    const std::string_view name = tabular ? headings[row.counters.size()] : word.substr(0, equals);
    const auto value = parse_counter(name, word.substr(equals + 1));
    if (!value) return;
    row.counters.emplace_back(name, *value);
  }
}

std::optional<gbench::Row> read_console_row(const Input& input, std::string_view line,
                                            const std::vector<std::string_view>& headings, ReportBuilder& builder) {
  static const Pattern timed(R"(\s*(\S.*?)\s+(\S+)\s+([num]?s)\s+(\S+)\s+[num]?s\s+([\d,.]+)(\s.*)?$)");
  static const Pattern failed(R"(\s*(\S.*?)\s+(ERROR OCCURRED|SKIPPED): '(.*?)'?$)");
  std::string_view name, real_time, unit, cpu_time, iterations, rest;
  if (std::string_view kind; failed.match(line, name, kind, rest))
    return gbench::failed_row(name, rest, kind == "SKIPPED");
  if (!timed.match(line, name, real_time, unit, cpu_time, iterations, rest)) return std::nullopt;
  // Three decimals are printed only below 1.
  constexpr ThreeDigits kConvention = ThreeDigits::thousands;
  gbench::Row row{read_time(input, name, real_time, unit, kConvention)};
  row.time.usage["cpu_time"] = read_time(input, name, cpu_time, unit, kConvention).values.front();
  row.time.operations = read_printed(input, line, iterations, kConvention).value;
  // A counter that may have lost its last digits is no value.
  const std::string_view last_word = rest.substr(rest.rfind(' ') + 1);
  if (input.may_be_cut(line) && !rest.ends_with("/s") && (contains(last_word, "=") || !headings.empty())) {
    builder.note_early_end(input, "the end of its last line");
    rest.remove_suffix(last_word.size());
  }
  read_counters(rest, headings, row);
  return row;
}

}  // namespace

bool read_gbench_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("Iterations")) return false;
  static const Pattern header(R"(\s*Benchmark\s+Time\s+CPU\s+Iterations(?:\s+UserCounters\.\.\.)?(.*))");
  static const Pattern cores(R"(Run on \((\d+) X )");
  // A padded name and a time, with no more than a part of the rest.
  static const Pattern cut_row(R"(\S.*\s\s[\d.,]+ [num]?s(?:\s+[\d.,]+(?: [num]?s?)?)?$)");
  static const Pattern part_of_row(R"(.*\s\s[\d.,]+ [num]?s\s+[\d.,]+ [num]?s)");
  using Headings = std::vector<std::string_view>;
  std::optional<Headings> headings;
  Headings first_headings;
  std::vector<gbench::Row> rows;  // Of one process.
  bool after_header = false;
  for (const std::string_view line : input.lines()) {
    if (std::string_view found; header.match(line, found)) {
      // Within a process, the header is repeated only where the counters in its columns change.
      if (headings == split(found)) gbench::add_rows(std::exchange(rows, {}), builder);
      headings = split(found);
      after_header = true;
    } else if (cores.match(line, found)) {
      builder.report().machine["cores"] = found;
    } else if (!headings) {
      continue;
    } else if (auto row = read_console_row(input, line, *headings, builder)) {
      const bool starts_again =
          !rows.empty() && *headings == first_headings && row->time.name == rows.front().time.name;
      if (std::exchange(after_header, false) && starts_again) gbench::add_rows(std::exchange(rows, {}), builder);
      if (rows.empty()) first_headings = *headings;
      rows.push_back(std::move(*row));
    } else if (line.data() == input.lines().back().data() && cut_row.match(line)) {
      throw input.damaged(line, "this row is cut short");
    } else if (cut_row.match(line) || part_of_row.match(line)) {
      builder.leave_out(input, line);
    }
  }
  gbench::add_rows(rows, builder);
  return headings.has_value();
}

}  // namespace whyslow::results
