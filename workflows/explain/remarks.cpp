#include "workflows/explain/remarks.h"

#include <fmt/core.h>

#include <algorithm>

#include "workflows/explain/findings.h"
#include "workflows/explain/wording.h"

namespace whyslow::explain {
namespace {

constexpr double kRemarkErrorRate = 0.01;
constexpr double kLargeRest = 0.1;  // Of the change.
constexpr double kLongStretch = 1.25;

// Whether most of the program, in several functions, changed by about the same factor.
bool is_spread(const Inquiry& inquiry, const Estimate& whole) {
  if (std::min(whole.mean[kBase], whole.mean[kHead]) <= 0 || !whole.stands_out(kRemarkErrorRate)) return false;
  const double factor = whole.delta() / whole.mean[kBase];
  double alike = 0;
  double largest = 0;
  for (const Account& account : inquiry.accounts) {
    const double expected = factor * account.change.mean[kBase];
    if (std::abs(account.change.delta() - expected) > 0.6 * std::abs(expected) + account.change.error) continue;
    alike += account.change.delta() / whole.delta();
    largest = std::max(largest, account.change.delta() / whole.delta());
  }
  return alike >= 0.75 && largest <= 0.5;
}

std::string spread_remark(const Inquiry& inquiry) {
  const std::string flags = flags_sentence(inquiry.histories.changes());
  return "the change is spread over the whole program: " +
         (flags.empty()
              ? "look at the amount of work, the compiler's flags, the processor's frequency and the layout of "
                "memory"
              : flags);
}

// The unexplained part has two terms: what the profiles did not reproduce, and what they show outside the findings.
std::optional<std::string> rest_remark(const Inquiry& inquiry, const std::vector<Blame>& blames,
                                       const Estimate& scored) {
  double rest = scored.delta();
  double variance = std::pow(scored.error, 2);
  for (const Blame& blame : blames) {
    rest -= blame.change.delta();
    variance += std::pow(blame.change.error, 2);
  }
  if (std::abs(rest / scored.delta()) < kLargeRest) return std::nullopt;
  const std::string& unit = inquiry.ledger.unit;
  if (const double noise = 2 * std::sqrt(variance); std::abs(rest) <= noise)
    return fmt::format("the unexplained part is within the noise of the runs (±{})", amount(noise, unit));
  const double profiled = inquiry.ledger.change().delta();
  if ((scored.delta() - profiled) / rest >= 0.5) {
    return fmt::format("the head took {} in the profiled runs, and {} in the measured ones",
                       more_or_less(profiled, unit), more_or_less(scored.delta(), unit));
  }
  std::map<FunctionId, double> left;
  for (size_t account = 1; account < inquiry.accounts.size(); ++account) {
    if (std::ranges::none_of(blames, [&](const Blame& blame) { return blame.covers[account]; }))
      left[inquiry.accounts[account].site] += inquiry.accounts[account].change.delta();
  }
  const auto most = std::ranges::max_element(left, {}, [&](const auto& site) { return site.second / rest; });
  if (most == left.end() || most->second / rest < 0.25) return "the unexplained part lies in many small changes";
  return fmt::format("the largest unexplained part is in {} ({}), too small or unsteady to be a finding",
                     inquiry.tree().function(most->first).name, more_or_less(most->second, unit));
}

std::optional<std::string> crowding_remark(const Books& books) {
  const double stretch = std::ranges::max(books.stretch);
  if (stretch < kLongStretch) return std::nullopt;
  return fmt::format(
      "threads waited for a processor {:.0f}% of the time that they could have run, which is part of each cost: the "
      "machine is busy, or has too few processors",
      100 * (1 - 1 / stretch));
}

// More CPU time that holds nothing up, unless it takes a processor from a thread that does.
std::optional<std::string> background_remark(const Inquiry& inquiry) {
  const Books& books = inquiry.books;
  if (!books.time_is_elapsed || books.cpu.unit != books.time.unit || books.is_more_crowded(inquiry.change))
    return std::nullopt;
  const std::vector<double> extra_cpu = inquiry.change_by_account(books.cpu);
  std::optional<size_t> most;
  for (size_t account = 0; account < extra_cpu.size(); ++account) {
    const bool holds_nothing_up = std::abs(inquiry.accounts[account].change.delta()) < 0.1 * extra_cpu[account];
    if (holds_nothing_up && extra_cpu[account] > (most ? extra_cpu[*most] : 0.1 * inquiry.calls.total()))
      most = account;
  }
  if (!most) return std::nullopt;
  const Estimate cpu = books.cpu.change(inquiry.nodes_of(*most));
  if (!cpu.stands_out(kRemarkErrorRate)) return std::nullopt;
  return fmt::format("{} uses {} CPU time, on a thread that the benchmark does not wait for",
                     books.tree.function(prime_suspect(inquiry, *most, false).function).name,
                     more_or_less(cpu.delta(), books.cpu.unit));
}

std::optional<std::string> ruled_out_remark(const Inquiry& inquiry, const std::vector<Finding>& findings) {
  const Books& books = inquiry.books;
  const auto is_found = [&](Mechanism kind) { return std::ranges::count(findings, kind, &Finding::kind) > 0; };
  const double negligible = 0.05 * std::abs(inquiry.change);
  const double blocked = books.time.change_in(Activity::blocked);
  const Estimate bytes = books.bytes.change();
  std::vector<std::string> same;
  if (books.bytes && !is_found(Mechanism::alloc) && std::abs(bytes.delta()) <= 0.05 * bytes.cost())
    same.emplace_back("allocation");
  // Only the wall profile sees the wait to retake a mutex after a condition variable.
  const double lock_waits =
      std::max(std::abs(books.lock_wait.change().delta()), std::abs(books.thread_time.change_in(Activity::locking)));
  if (books.lock_wait && !is_found(Mechanism::lock) && lock_waits < negligible) same.emplace_back("lock waits");
  if (books.time_is_elapsed && !is_found(Mechanism::blocked) && std::abs(blocked) < negligible) {
    same.emplace_back("blocked time");
  }
  if (same.empty()) return std::nullopt;
  return listed(same) + " did not change";
}

}  // namespace

std::vector<std::string> remarks_on_time(const Inquiry& inquiry, const std::vector<Finding>& findings,
                                         const std::vector<Blame>& blames, const std::optional<Estimate>& scored) {
  std::vector<std::string> remarks;
  if (auto remark = background_remark(inquiry)) remarks.push_back(std::move(*remark));
  if (inquiry.change == 0) return remarks;

  const Estimate whole = inquiry.ledger.change();
  const bool has_one_cause =
      !findings.empty() && std::max(findings.front().share, findings.front().delta / whole.delta()) >= 0.6;
  if (!has_one_cause && is_spread(inquiry, whole)) {
    remarks.push_back(spread_remark(inquiry));
  } else if (findings.empty()) {
    remarks.push_back(whole.margin(kRemarkErrorRate) > std::abs(inquiry.change) / 2
                          ? "no function stands out from the noise of the profiles"
                          : fmt::format("no function stands out: under the profiler the whole took {}",
                                        more_or_less(whole.delta(), inquiry.ledger.unit)));
  } else if (auto remark = scored ? rest_remark(inquiry, blames, *scored) : std::nullopt) {
    remarks.push_back(std::move(*remark));
  }
  if (auto remark = crowding_remark(inquiry.books)) remarks.push_back(std::move(*remark));
  if (auto remark = ruled_out_remark(inquiry, findings)) remarks.push_back(std::move(*remark));
  return remarks;
}

}  // namespace whyslow::explain
