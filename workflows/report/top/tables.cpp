#include "workflows/report/top/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/formats/numbers.h"
#include "collectors/formats/sample_filter.h"
#include "support/failure.h"
#include "support/text.h"
#include "workflows/report/top/function_totals.h"

namespace whyslow::top {
namespace {

std::string in_digits(double value) {
  std::string text;
  formats::append_decimal(text, value);
  return text;
}

void sort_costs(std::vector<Cost>& costs, bool by_total) {
  const auto key = [&](const Cost& cost) {
    return std::tuple(-std::abs(by_total ? cost.total : cost.self), -std::abs(by_total ? cost.self : cost.total),
                      std::string_view(cost.name));
  };
  std::ranges::sort(costs, {}, key);
}

class Tables {
 public:
  Tables(const Profile& profile, const TableOptions& options)
      : profile_(profile), options_(options), type_(profile.types()[profile.default_type()]), total_(profile.total()) {}

  std::string heading() const {
    std::string text = fmt::format("{}: {}", type_.name, in_digits(total_));
    if (type_.unit != "count") text += " " + type_.unit;
    if (amount(total_) != in_digits(total_)) text += fmt::format(" ({})", amount(total_));
    std::string others;
    for (const SampleType& other : profile_.types()) {
      if (&other != &type_) others += (others.empty() ? "; other sample types: " : ", ") + other.name;
    }
    return printable(text + others) + '\n';
  }

  std::string table(std::string_view subject, std::vector<Cost> costs, bool by_total) const {
    if (costs.empty()) return {};
    sort_costs(costs, by_total);
    const std::size_t shown = options_.rows == 0 ? costs.size() : std::min(costs.size(), options_.rows);
    const std::size_t width = std::max<std::size_t>(9, amount(total_).size());
    std::string text = fmt::format("\n{0:>{1}} {2:>6}  {3:>{1}} {2:>6}  {4}\n", "self", width, "%", "total", subject);
    for (const Cost& cost : std::span(costs).first(shown)) {
      text += fmt::format("{0:>{1}} {2:>6}  {3:>{1}} {4:>6}  {5}\n", amount(cost.self), width, share(cost.self),
                          amount(cost.total), share(cost.total), printable(cost.name));
    }
    if (shown < costs.size()) text += fmt::format("and {} more; -n 0 shows all\n", costs.size() - shown);
    return text;
  }

 private:
  std::string amount(double value) const {
    if (options_.exact || value == 0) return in_digits(value);
    if (const auto nanoseconds = formats::nanoseconds_in(type_.unit)) return format_duration(value * *nanoseconds);
    if (type_.unit == "bytes") return format_bytes(value);
    return std::abs(value) < 1e6 ? in_digits(std::round(value * 1e3) / 1e3) : format_count(value);
  }

  std::string share(double value) const { return total_ == 0 ? "-" : fmt::format("{:.1f}%", 100 * value / total_); }

  const Profile& profile_;
  const TableOptions& options_;
  const SampleType& type_;
  double total_;
};

}  // namespace

std::string functions_table(const Profile& profile, const TableOptions& options) {
  const Tables tables(profile, options);
  return tables.heading() + tables.table("function", function_costs(profile), options.by_total);
}

std::string function_tables(const Profile& profile, const std::string& pattern, const TableOptions& options) {
  const formats::NamePattern wanted(pattern, "--function");
  std::vector<Cost> matches = function_costs(profile);
  const bool is_name = std::ranges::count(matches, pattern, &Cost::name) > 0;
  std::erase_if(matches, [&](const Cost& cost) { return is_name ? cost.name != pattern : !wanted.matches(cost.name); });
  if (matches.empty() && !wanted.problem().empty()) throw Failure(wanted.problem());
  if (matches.empty()) throw Failure(printable(fmt::format("no function in the profile matches '{}'", pattern)));
  sort_costs(matches, true);
  const Neighbours neighbours = neighbours_of(profile, matches.front().name);
  const Tables tables(profile, options);
  return tables.heading() + tables.table("function", {matches.front()}, true) +
         tables.table("called from", neighbours.callers, true) + tables.table("calls", neighbours.callees, true) +
         tables.table("line", neighbours.lines, true) +
         tables.table("other matches", {matches.begin() + 1, matches.end()}, true);
}

}  // namespace whyslow::top
