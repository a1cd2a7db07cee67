#include "workflows/explain/remarks.h"

#include <fmt/core.h>

#include <algorithm>

#include "workflows/explain/findings.h"
#include "workflows/explain/wording.h"

namespace whyslow::explain {
namespace {

constexpr double kRemarkErrorRate = 0.01;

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
  const Estimate cpu = books.cpu.change([&](NodeId node) { return inquiry.account_of_node[index(node)] == *most; });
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
  if (books.lock_wait && !is_found(Mechanism::lock) && std::abs(books.lock_wait.change().delta()) < negligible) {
    same.emplace_back("lock waits");
  }
  if (books.time_is_elapsed && !is_found(Mechanism::blocked) && std::abs(blocked) < negligible) {
    same.emplace_back("blocked time");
  }
  if (same.empty()) return std::nullopt;
  return listed(same) + " did not change";
}

}  // namespace

std::vector<std::string> remarks_on_time(const Inquiry& inquiry, const std::vector<Finding>& findings) {
  std::vector<std::string> remarks;
  if (auto remark = background_remark(inquiry)) remarks.push_back(std::move(*remark));
  if (inquiry.change == 0) return remarks;

  const Estimate whole = inquiry.ledger.change();
  const bool has_one_cause = !findings.empty() && findings.front().share >= 0.6;
  if (!has_one_cause && is_spread(inquiry, whole)) {
    remarks.push_back(spread_remark(inquiry));
  } else if (findings.empty()) {
    remarks.push_back(whole.margin(kRemarkErrorRate) > std::abs(inquiry.change) / 2
                          ? "no function stands out from the noise of the profiles"
                          : fmt::format("no function stands out: under the profiler the whole took {}",
                                        more_or_less(whole.delta(), inquiry.ledger.unit)));
  }
  if (auto remark = ruled_out_remark(inquiry, findings)) remarks.push_back(std::move(*remark));
  return remarks;
}

}  // namespace whyslow::explain
