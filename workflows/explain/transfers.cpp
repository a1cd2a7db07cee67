#include "workflows/explain/transfers.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

// Work that came under a lock is told as the function that takes the lock.
void pass_to_lock_takers(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects) {
  for (const size_t account : real) {
    const NodeFilter nodes = inquiry.nodes_of(account);
    if (!only_overlap_changed(inquiry, nodes, inquiry.accounts[account].change.delta())) continue;
    for (NodeId at = inquiry.accounts[account].heaviest; at != NodeId::root; at = inquiry.tree().node(at).parent) {
      const double waited = inquiry.books.lock_wait.change([&](NodeId node) { return node == at; }).delta();
      if (waited / inquiry.change < kMajor) continue;
      const FunctionId taker = inquiry.tree().node(at).function;
      // An edit below the lock that left the amount of work as it was did not do this.
      if (suspects[account].link == Link::on_stack && inquiry.histories.of(taker).edited) {
        suspects[account] = {taker, Link::on_stack};
      } else if (suspects[account].link == Link::none) {
        suspects[account].function = taker;
      }
      break;
    }
  }
}

// Where one worker falls behind, all that it runs afterwards holds the benchmark up, changed or not.
void pass_on_lost_overlap(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects) {
  std::optional<size_t> busier;
  double most_extra_work = kMajor * std::abs(inquiry.change);
  std::vector<size_t> displaced;
  for (const size_t account : real) {
    const NodeFilter nodes = inquiry.nodes_of(account);
    if (only_overlap_changed(inquiry, nodes, inquiry.accounts[account].change.delta())) {
      if (suspects[account].link != Link::on_stack) displaced.push_back(account);
    } else if (const double extra = inquiry.books.thread_time.change(nodes).delta() * std::copysign(1, inquiry.change);
               extra > most_extra_work) {
      most_extra_work = extra;
      busier = account;
    }
  }
  // A thread that nobody waits for can still take a processor from one that holds the benchmark up.
  if (!busier && !displaced.empty() && inquiry.books.is_more_crowded(inquiry.change)) {
    std::vector<double> extra = inquiry.change_by_account(inquiry.books.cpu);
    for (double& work : extra) work *= std::copysign(1, inquiry.change);
    const auto most = std::ranges::max_element(extra);
    if (*most > most_extra_work) {
      busier = most - extra.begin();
      suspects[*busier] = prime_suspect(inquiry, *busier, false);
    }
  }
  if (!busier) return pass_to_lock_takers(inquiry, real, suspects);
  for (const size_t account : displaced) suspects[account] = suspects[*busier];
}

bool share_machine_code(const CallTree& tree, NodeId one, NodeId other) {
  const auto host_of = [&](NodeId node) {
    while (tree.function(tree.node(node).function).inlined) node = tree.node(node).parent;
    return node;
  };
  return host_of(one) == host_of(other);
}

// The code with which a JIT clears new objects has no lines, so its samples go to whatever was inlined beside it. That
// shows where a function's new allocations cannot have been filled in the time that it got.
void pass_to_allocators(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects) {
  constexpr double kMostBytesFilledPerNanosecond = 10;
  std::vector<double> filling = inquiry.change_by_account(inquiry.books.bytes);
  for (double& cost : filling) cost /= kMostBytesFilledPerNanosecond * inquiry.change;
  const size_t allocator = std::ranges::max_element(filling) - filling.begin();
  const auto part_of = [&](size_t account) { return inquiry.accounts[account].change.delta() / inquiry.change; };
  double missing = filling[allocator] - part_of(allocator);
  if (filling[allocator] < kMajor) return;
  for (const size_t account : real) {
    const bool fits =
        part_of(account) > 0 && part_of(account) < 4 * missing && filling[account] < part_of(account) / 10;
    if (!fits ||
        !share_machine_code(inquiry.tree(), inquiry.accounts[account].heaviest, inquiry.accounts[allocator].heaviest)) {
      continue;
    }
    missing -= part_of(account);
    suspects[account] = suspects[allocator] = prime_suspect(inquiry, allocator, true);
  }
}

// A new or removed function is one edit with its caller, so where both would be findings they are one.
void join_helpers_to_callers(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects) {
  const auto is_helper = [&](FunctionId function) { return inquiry.histories.of(function).one_sided(); };
  for (size_t account = 0; account < suspects.size(); ++account) {
    if (suspects[account].link != Link::on_stack || !is_helper(suspects[account].function)) continue;
    const std::vector<FunctionId> path = inquiry.tree().path_to(inquiry.accounts[account].heaviest);
    const auto helper = std::find(path.rbegin(), path.rend(), suspects[account].function);
    const auto caller = std::find_if_not(helper, path.rend(), is_helper);
    if (caller == path.rend()) continue;
    const auto blamed = std::ranges::find_if(real, [&](size_t other) {
      return suspects[other].function == *caller && suspects[other].link == Link::on_stack;
    });
    if (blamed != real.end()) suspects[account] = suspects[*blamed];
  }
}

}  // namespace

void transfer_blame(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects) {
  join_helpers_to_callers(inquiry, real, suspects);
  if (&inquiry.ledger != &inquiry.books.time || !inquiry.books.time_is_elapsed) return;
  if (inquiry.books.allocates_inline) pass_to_allocators(inquiry, real, suspects);
  pass_on_lost_overlap(inquiry, real, suspects);
}

bool only_overlap_changed(const Inquiry& inquiry, const NodeFilter& nodes, double delta) {
  if (&inquiry.ledger != &inquiry.books.time || !inquiry.books.time_is_elapsed) return false;
  // Waiting for a lock is a result of lost overlap, and no work.
  const auto does_other_work = [&](const Ledger& work) {
    return work.unit == inquiry.ledger.unit &&
           (work.change(nodes).delta() - work.change_in(Activity::locking, nodes)) / delta >= 0.4;
  };
  // A thread that computes where it used to wait has the same thread time.
  return !does_other_work(inquiry.books.thread_time) && !does_other_work(inquiry.books.cpu);
}

}  // namespace whyslow::explain
