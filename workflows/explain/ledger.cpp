#include "workflows/explain/ledger.h"

#include <algorithm>

#include "support/text.h"
#include "workflows/stats/summary.h"

namespace whyslow::explain {
namespace {

constexpr std::uint32_t kLeftOut = UINT32_MAX;
constexpr double kMostSamples = 1e6;  // Larger counts in folded stacks are more likely times.
constexpr double kClearlyMoreCrowded = 1.2;
constexpr double kLeastParallelism = 1.05;
// Samplers of allocations record every large block, so a few such samples are not a coarse profile.
constexpr double kCoarsestBytes = 256e3;

// For each set of labels, its run's number in the pooled profile.
std::vector<size_t> runs_of_labels(const Profile& profile) {
  std::vector<size_t> runs;
  for (size_t id = 0; id < profile.labels_count(); ++id) {
    const auto run = parse_number<size_t>(profile.label(static_cast<LabelsId>(id), label::run)).value_or(0);
    runs.push_back(run < profile.labels_count() ? run : 0);  // Another tool's label of that name may hold anything.
  }
  return runs;
}

bool is_unplaced(const Profile& profile, StackId stack) {
  return stack != StackId::root && profile.node(stack).parent == StackId::root &&
         profile.function(profile.node(stack).frame) == kUnsampledFrame;
}

// An empty `type` is the profile's default.
void enter_side(Ledger& ledger, CallTree& tree, const Observed& observed, size_t side, ProfileKind kind,
                std::string_view type) {
  const auto found = observed.captures->find(kind);
  if (found == observed.captures->end() || !found->second.quality.unavailable.empty()) return;
  if (observed.only_runs && kind != ProfileKind::cpu && kind != ProfileKind::wall) return;
  const Profile& profile = found->second.profile;
  const auto column = type.empty() ? profile.default_type() : profile.find_type(type);
  if (!column || *column >= profile.types().size()) return;

  const std::vector<size_t> run_of = runs_of_labels(profile);
  const auto known = observed.operations.find(kind);
  std::vector<double> operations = known == observed.operations.end() ? std::vector<double>() : known->second;
  operations.resize(std::max(operations.size(), std::ranges::max(run_of) + 1),
                    operations.empty() ? 1 : operations.back());
  if (type == sample_type::live_at_peak.name) std::ranges::fill(operations, 1);  // A level, not an amount of work.
  const auto pooled = static_cast<double>(operations.size());

  Ledger::Side& entered = ledger.sides[side];
  std::vector<std::uint32_t> place_of_run(operations.size(), kLeftOut);
  for (size_t run = 0; run < operations.size(); ++run) {
    const bool wanted = !observed.only_runs || std::ranges::count(*observed.only_runs, run) > 0;
    if (wanted && operations[run] > 0) place_of_run[run] = entered.runs++;
  }
  entered.placement = &tree.place(profile, side);
  ledger.unit = profile.types()[*column].unit;

  double smallest = 0;
  for (size_t at = 0; at < profile.samples().size(); ++at) {
    const auto [stack, labels] = profile.samples()[at];
    const size_t run = run_of[index(labels)];
    const double value = profile.value(at, *column);
    if (value <= 0 || place_of_run[run] == kLeftOut || is_unplaced(profile, stack)) continue;
    const double cost = value * pooled / operations[run];
    smallest = smallest == 0 ? cost : std::min(smallest, cost);
    const Activity activity =
        activity_in_state(entered.placement->activity_of_stack[index(stack)], profile.label(labels, label::state));
    entered.charges.push_back(
        {entered.placement->node_of_stack[index(stack)], stack, labels, place_of_run[run], activity, cost});
  }
  auto samples = static_cast<double>(found->second.quality.samples);
  // A file from another tool may count its samples in a column. Failing that, its smallest value is taken to be one.
  if (const auto counted = profile.find_type("samples");
      samples == 0 && counted && profile.total(*counted) < kMostSamples) {
    samples = profile.total(*counted) * pooled;
  }
  ledger.grain[side] = samples > 0 ? profile.total(*column) * pooled / samples / stats::mean(operations) : smallest;
  if (ledger.unit == "bytes" && samples > 0)
    ledger.grain[side] = std::min(ledger.grain[side], kCoarsestBytes / stats::mean(operations));
}

Ledger enter(CallTree& tree, const BothSides<Observed>& sides, ProfileKind kind, std::string_view type) {
  Ledger ledger;
  for (const size_t side : {kHead, kBase}) enter_side(ledger, tree, sides[side], side, kind, type);
  return ledger ? std::move(ledger) : Ledger{};
}

// A collector's and a compiler's threads have CPU time, but no running samples in the wall profile.
bool is_program_work(const Charge& charge) {
  return charge.node != NodeId::root && charge.activity != Activity::collecting;
}

bool is_running(const Ledger::Side& side, const Charge& charge) {
  return is_program_work(charge) && side.placement->profile->label(charge.labels, label::state) == "running";
}

// For each run, the time that threads were runnable over the time that they ran.
std::vector<double> stretches(const Ledger::Side& threads, const Ledger::Side& cpu) {
  std::vector<double> runnable(threads.runs);
  std::vector<double> ran(threads.runs);
  for (const Charge& charge : threads.charges) runnable[charge.run] += is_running(threads, charge) ? charge.cost : 0;
  for (const Charge& charge : cpu.charges) ran[charge.run] += is_program_work(charge) ? charge.cost : 0;
  for (size_t run = 0; run < ran.size(); ++run) runnable[run] = ran[run] > 0 ? runnable[run] / ran[run] : 1;
  return runnable;
}

// Whether several threads were ever ready to run at once, and so could have kept each other from a processor.
bool has_parallel_work(const Books& books, size_t side) {
  const auto running_in = [&](const Ledger& ledger) {
    double total = 0;
    for (const Charge& charge : ledger.sides[side].charges)
      total += is_running(ledger.sides[side], charge) ? charge.cost : 0;
    return total;
  };
  return running_in(books.thread_time) > kLeastParallelism * running_in(books.time);
}

// What the program's own threads cause is in every run, and a neighbour only adds to it. The sides get one value unless
// they are clearly apart, and the program can be the reason.
BothSides<double> usual_stretches(const Books& books) {
  BothSides<std::vector<double>> of_runs;
  BothSides<double> usual{};
  for (const size_t side : {kBase, kHead}) {
    of_runs[side] = stretches(books.thread_time.sides[side], books.cpu.sides[side]);
    std::ranges::sort(of_runs[side]);
    usual[side] = std::max(of_runs[side][of_runs[side].size() / 4], 1.0);
  }
  const size_t calmer = usual[kBase] <= usual[kHead] ? kBase : kHead;
  const bool are_apart = of_runs[1 - calmer].size() > 1 && has_parallel_work(books, 1 - calmer) &&
                         of_runs[1 - calmer].front() > kClearlyMoreCrowded * stats::median(of_runs[calmer]);
  return are_apart ? usual : BothSides<double>{usual[calmer], usual[calmer]};
}

// A wait for a processor lands on whichever function was preempted, and on a busy machine differs from run to run.
// It is taken out of each function, and the usual amount is put back evenly.
void even_out_preemption(Books& books) {
  for (const size_t side : {kBase, kHead}) {
    if (books.cpu.sides[side].runs != books.time.sides[side].runs) return;
  }
  books.stretch = usual_stretches(books);
  for (const size_t side : {kBase, kHead}) {
    struct Times {
      double runnable = 0;
      double ran = 0;
    };
    absl::flat_hash_map<std::pair<NodeId, std::uint32_t>, Times> times;
    Ledger::Side& threads = books.thread_time.sides[side];
    for (const Charge& charge : threads.charges) {
      if (is_running(threads, charge)) times[{charge.node, charge.run}].runnable += charge.cost;
    }
    for (const Charge& charge : books.cpu.sides[side].charges) {
      if (is_program_work(charge)) times[{charge.node, charge.run}].ran += charge.cost;
    }
    for (Ledger::Side* entered : {&books.time.sides[side], &threads}) {
      // Thread time is to show the work done, so it gets the same on both sides.
      const double usual = entered == &threads ? std::ranges::min(books.stretch) : books.stretch[side];

      for (Charge& charge : entered->charges) {
        if (!is_running(*entered, charge)) continue;
        const auto [runnable, ran] = times[{charge.node, charge.run}];
        if (ran > 0 && runnable > 0) charge.cost *= usual * ran / runnable;
      }
    }
  }
}

}  // namespace

RunCosts Ledger::no_costs() const {
  return {{std::vector<double>(sides[kBase].runs), std::vector<double>(sides[kHead].runs)}};
}

RunCosts Ledger::costs(const NodeFilter& wanted) const {
  RunCosts sums = no_costs();
  each(wanted, [&](size_t side, const Charge& charge, double) { sums.runs[side][charge.run] += charge.cost; });
  return sums;
}

double Ledger::change_in(Activity activity, const NodeFilter& wanted) const {
  double delta = 0;
  each_change(wanted,
              [&](size_t, const Charge& charge, double cost) { delta += charge.activity == activity ? cost : 0; });
  return delta;
}

Books::Books(const BothSides<Observed>& sides, std::map<std::string, std::string> renames) : tree(std::move(renames)) {
  cpu = enter(tree, sides, ProfileKind::cpu, "");
  thread_time = enter(tree, sides, ProfileKind::wall, "");
  time = enter(tree, sides, ProfileKind::wall, sample_type::elapsed.name);
  lock_wait = enter(tree, sides, ProfileKind::lock, "");
  lock_waits = enter(tree, sides, ProfileKind::lock, sample_type::lock_waits.name);
  lock_held = enter(tree, sides, ProfileKind::lock, sample_type::lock_held.name);
  bytes = enter(tree, sides, ProfileKind::alloc, "");
  allocations = enter(tree, sides, ProfileKind::alloc, sample_type::alloc_count.name);
  peak_bytes = enter(tree, sides, ProfileKind::alloc, sample_type::live_at_peak.name);
  mapped_bytes = enter(tree, sides, ProfileKind::alloc, sample_type::mapped_bytes.name);
  for (Ledger* waits : {&lock_wait, &lock_held}) {
    for (Ledger::Side& side : waits->sides) {
      for (Charge& charge : side.charges) charge.activity = Activity::locking;
    }
  }

  allocates_inline = bytes && sides[kHead].captures->at(ProfileKind::alloc).quality.backend == "jfr";
  time_is_elapsed = static_cast<bool>(time);
  if (!time) time = cpu ? cpu : thread_time ? thread_time : lock_wait;
  if (time_is_elapsed && cpu && cpu.unit == time.unit) {
    even_out_preemption(*this);
    time.grain = thread_time.grain = cpu.grain;
  }
}

std::vector<double> run_times(const Observed& observed) {
  return Books({observed, observed}, {}).time.costs().runs[kHead];
}

}  // namespace whyslow::explain
