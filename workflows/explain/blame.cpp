#include "workflows/explain/blame.h"

#include <algorithm>

#include "workflows/explain/transfers.h"

namespace whyslow::explain {
namespace {

// As parts of the change to explain.
constexpr double kWorthAnInquiry = 0.03;
constexpr double kWorthReporting = 0.05;
constexpr double kWorthReportingWithoutCause = 0.1;

constexpr double kErrorRate = 0.01;
// A known change has some cause, so a candidate large enough to be it needs less proof.
constexpr double kMajorErrorRate = 0.05;
constexpr double kAccountErrorRate = 0.02;

void sum_accounts(const Inquiry& inquiry, Blame& blame) {
  blame.costs = inquiry.ledger.no_costs();
  for (const size_t account : blame.accounts) blame.costs += inquiry.accounts[account].costs;
  blame.change = estimate_change(blame.costs, inquiry.ledger.grain);
}

bool is_real(const Inquiry& inquiry, const Account& account, const RunCosts& total) {
  if (std::abs(account.change.delta()) < kWorthAnInquiry * std::abs(inquiry.change)) return false;
  if (account.change.stands_out(kAccountErrorRate)) return true;
  RunCosts rest = total;
  rest -= account.costs;
  const Estimate levelled = estimate_against(account.costs, rest, inquiry.ledger.grain);
  return levelled.delta() * inquiry.change > 0 && account.change.delta() * inquiry.change > 0 &&
         levelled.stands_out(kAccountErrorRate);
}

std::vector<Blame> group_by_suspect(const Inquiry& inquiry, const RunCosts& total) {
  std::vector<size_t> by_size;
  std::vector<size_t> real;
  std::vector<Suspect> suspects(inquiry.accounts.size());
  for (size_t account = 0; account < suspects.size(); ++account) {
    if (inquiry.accounts[account].change.cost() == 0) continue;
    by_size.push_back(account);
    const bool change_is_real = is_real(inquiry, inquiry.accounts[account], total);
    if (change_is_real) real.push_back(account);
    suspects[account] = prime_suspect(inquiry, account, change_is_real);
  }
  transfer_blame(inquiry, real, suspects);
  std::ranges::stable_sort(by_size, std::greater(),
                           [&](size_t account) { return std::abs(inquiry.accounts[account].change.delta()); });
  std::vector<Blame> blames;
  absl::flat_hash_map<FunctionId, size_t> places;
  for (const size_t account : by_size) {
    const auto [place, is_new] = places.try_emplace(suspects[account].function, blames.size());
    if (is_new) blames.push_back({suspects[account]});
    blames[place->second].accounts.push_back(account);
  }
  for (Blame& blame : blames) sum_accounts(inquiry, blame);
  std::erase_if(blames,
                [&](const Blame& blame) { return blame.change.cost() < kWorthReporting * std::abs(inquiry.change); });
  return blames;
}

// A large callee that did not change adds only noise to its edited caller.
void drop_steady_accounts(const Inquiry& inquiry, Blame& blame) {
  Blame without = blame;
  std::erase_if(without.accounts, [&](size_t account) {
    const Estimate& change = inquiry.accounts[account].change;
    return change.cost() >= 0.05 * inquiry.calls.total() && change.strength() < 2 &&
           std::abs(change.delta()) < 0.15 * change.cost();
  });
  if (without.accounts.empty() || without.accounts.size() == blame.accounts.size()) return;
  sum_accounts(inquiry, without);
  if (without.change.strength() > blame.change.strength()) blame = std::move(without);
}

// The machine's speed differs between runs, and the rest of the program measures it. If the whole is known to be
// slower and this part's share of it grew, this part is slower.
void sharpen(const Inquiry& inquiry, const RunCosts& total, Blame& blame) {
  RunCosts rest = total;
  rest -= blame.costs;
  const Estimate of_rest = estimate_change(rest, inquiry.ledger.grain);
  if (of_rest.cost() < 0.2 * inquiry.calls.total() || of_rest.stands_out(kMajorErrorRate)) return;
  if (std::abs(of_rest.delta()) > 0.15 * of_rest.cost()) return;
  const Estimate levelled = estimate_against(blame.costs, rest, inquiry.ledger.grain);
  if (levelled.delta() * inquiry.change > 0 && levelled.error < 0.8 * blame.change.error) blame.change = levelled;
}

}  // namespace

std::vector<Blame> assign_blame(const Inquiry& inquiry, bool change_is_known) {
  const RunCosts total = inquiry.ledger.costs();
  std::vector<Blame> blames = group_by_suspect(inquiry, total);
  const double size = std::abs(inquiry.change);
  const auto tried = static_cast<double>(blames.size());
  const auto tried_as_major = static_cast<double>(
      std::ranges::count_if(blames, [&](const Blame& blame) { return blame.change.cost() >= kMajor * size; }));

  std::vector<Blame> kept;
  for (Blame& blame : blames) {
    drop_steady_accounts(inquiry, blame);
    if (change_is_known) sharpen(inquiry, total, blame);
    const double delta = blame.change.delta();
    if (std::abs(delta) < size * (blame.suspect.link == Link::none ? kWorthReportingWithoutCause : kWorthReporting))
      continue;
    const bool is_major = change_is_known && delta / inquiry.change >= kMajor;
    blame.margin = blame.change.margin(is_major ? kMajorErrorRate / std::max(tried_as_major, 1.0) : kErrorRate / tried);
    if (std::abs(delta) <= blame.margin) continue;
    blame.covers.resize(inquiry.accounts.size());
    for (const size_t account : blame.accounts) blame.covers[account] = true;
    kept.push_back(std::move(blame));
  }
  std::ranges::stable_sort(kept, std::greater(),
                           [&](const Blame& blame) { return blame.change.delta() / inquiry.change; });
  return kept;
}

}  // namespace whyslow::explain
