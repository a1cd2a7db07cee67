#include "workflows/diagnose/explain/costs.h"

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::explain {
namespace {

constexpr std::uint32_t kLeftOut = UINT32_MAX;
constexpr double kMostSamples = 1e6;         // Larger counts in folded stacks are more likely times.
constexpr double kClearlyMoreCrowded = 1.2;  // Runs of one program differ by less in their waits for a processor.
constexpr double kLeastParallelism = 1.05;   // A runtime's helper threads add less.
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

// An empty `type` is the profile's default.
void add_side(CostTable& table, CallTree& tree, const Observed& observed, size_t side, ProfileKind kind,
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

  CostTable::SideCosts& part = table.sides[side];
  std::vector<std::uint32_t> place_of_run(operations.size(), kLeftOut);
  for (size_t run = 0; run < operations.size(); ++run) {
    const bool wanted = !observed.only_runs || std::ranges::count(*observed.only_runs, run) > 0;
    if (wanted && operations[run] > 0) place_of_run[run] = part.runs++;
  }
  part.placement = &tree.place(profile, side);
  table.unit = profile.types()[*column].unit;

  double smallest = 0;
  part.samples.reserve(profile.samples().size());
  for (size_t at = 0; at < profile.samples().size(); ++at) {
    const auto [stack, labels] = profile.samples()[at];
    const size_t run = run_of[index(labels)];
    const double value = profile.value(at, *column);
    if (value <= 0 || place_of_run[run] == kLeftOut) continue;
    const double cost = value * pooled / operations[run];
    if (stack != StackId::root && profile.function(profile.node(stack).frame) == kUnsampledFrame)
      table.unplaced[side] += cost / static_cast<double>(part.runs);
    if (part.placement->is_left_out[index(stack)]) continue;
    smallest = smallest == 0 ? cost : std::min(smallest, cost);
    const Activity activity =
        activity_in_state(part.placement->activity_of_sample[at], profile.label(labels, label::state));
    part.samples.push_back({part.placement->node_of_sample[at], stack, labels, place_of_run[run], activity, cost});
  }
  auto samples = static_cast<double>(found->second.quality.samples);
  // A file from another tool may count its samples in a column. Failing that, its smallest value is taken to be one.
  if (const auto counted = profile.find_type("samples");
      samples == 0 && counted && profile.total(*counted) < kMostSamples) {
    samples = profile.total(*counted) * pooled;
  }
  table.grain[side] = samples > 0 ? profile.total(*column) * pooled / samples / stats::mean(operations) : smallest;
  if (table.unit == "bytes" && samples > 0)
    table.grain[side] = std::min(table.grain[side], kCoarsestBytes / stats::mean(operations));
}

CostTable table_of(CallTree& tree, const BothSides<Observed>& sides, ProfileKind kind, std::string_view type) {
  CostTable table;
  for (const size_t side : {kHead, kBase}) add_side(table, tree, sides[side], side, kind, type);
  // A side without samples is known no better than to one of the other's.
  for (double& grain : table.grain) grain = grain > 0 ? grain : std::ranges::max(table.grain);
  return table ? std::move(table) : CostTable{};
}

// A collector's and a compiler's threads have CPU time, but no running samples in the wall profile.
bool is_program_work(const CostSample& sample) {
  return sample.node != NodeId::root && sample.activity != Activity::collecting;
}

bool is_running(const CostTable::SideCosts& side, const CostSample& sample) {
  return is_program_work(sample) && side.placement->profile->label(sample.labels, label::state) == "running";
}

// For each run, the time that threads were runnable over the time that they ran.
std::vector<double> stretches(const CostTable::SideCosts& threads, const CostTable::SideCosts& cpu) {
  std::vector<double> runnable(threads.runs);
  std::vector<double> ran(threads.runs);
  for (const CostSample& sample : threads.samples)
    runnable[sample.run] += is_running(threads, sample) ? sample.cost : 0;
  for (const CostSample& sample : cpu.samples) ran[sample.run] += is_program_work(sample) ? sample.cost : 0;
  for (size_t run = 0; run < ran.size(); ++run) runnable[run] = ran[run] > 0 ? runnable[run] / ran[run] : 1;
  return runnable;
}

// How many threads were ready to run at once, on average. They cannot have slowed each other by more than that.
double parallelism(const CostTables& tables, size_t side) {
  const auto running_in = [&](const CostTable& table) {
    double total = 0;
    for (const CostSample& sample : table.sides[side].samples)
      total += is_running(table.sides[side], sample) ? sample.cost : 0;
    return total;
  };
  const double all = running_in(tables.thread_time), awaited = running_in(tables.time);
  return all > kLeastParallelism * awaited ? all / awaited : 1;
}

// What the program's own threads cause is in every run, and a neighbour only adds to it. The sides get one value unless
// they are clearly apart, and the program can be the reason.
BothSides<double> usual_stretches(const CostTables& tables) {
  BothSides<std::vector<double>> of_runs;
  BothSides<double> usual{};
  for (const size_t side : {kBase, kHead}) {
    of_runs[side] = stretches(tables.thread_time.sides[side], tables.cpu.sides[side]);
    std::ranges::sort(of_runs[side]);
    usual[side] = std::clamp(of_runs[side][of_runs[side].size() / 4], 1.0, parallelism(tables, side));
  }
  const size_t calmer = usual[kBase] <= usual[kHead] ? kBase : kHead;
  const bool are_apart = of_runs[1 - calmer].size() > 1 &&
                         of_runs[1 - calmer].front() > kClearlyMoreCrowded * stats::median(of_runs[calmer]);
  return are_apart ? usual : BothSides<double>{usual[calmer], usual[calmer]};
}

// A wait for a processor lands on whichever function was preempted, and on a busy machine differs from run to run.
// It is taken out of each function, and what the program's own threads cause is put back evenly.
void even_out_preemption(CostTables& tables) {
  for (const size_t side : {kBase, kHead}) {
    if (tables.cpu.sides[side].runs != tables.time.sides[side].runs) return;
  }
  tables.stretch = usual_stretches(tables);
  for (const size_t side : {kBase, kHead}) {
    struct Times {
      double runnable = 0;
      double ran = 0;
    };
    absl::flat_hash_map<std::pair<NodeId, std::uint32_t>, Times> times;
    CostTable::SideCosts& threads = tables.thread_time.sides[side];
    for (const CostSample& sample : threads.samples) {
      if (is_running(threads, sample)) times[{sample.node, sample.run}].runnable += sample.cost;
    }
    for (const CostSample& sample : tables.cpu.sides[side].samples) {
      if (is_program_work(sample)) times[{sample.node, sample.run}].ran += sample.cost;
    }
    for (CostTable::SideCosts* part : {&tables.time.sides[side], &threads}) {
      // Thread time is to show the work done, so it gets the same on both sides.
      const double usual = part == &threads ? std::ranges::min(tables.stretch) : tables.stretch[side];

      for (CostSample& sample : part->samples) {
        // A spin lasts as long with a processor as without.
        if (!is_running(*part, sample) || sample.activity == Activity::spinning) continue;
        const auto [runnable, ran] = times[{sample.node, sample.run}];
        if (ran > 0 && runnable > 0) sample.cost *= usual * ran / runnable;
      }
    }
  }
}

}  // namespace

RunCosts CostTable::no_costs() const {
  return {{std::vector<double>(sides[kBase].runs), std::vector<double>(sides[kHead].runs)}};
}

RunCosts CostTable::costs(const NodeFilter& wanted) const {
  RunCosts sums = no_costs();
  each(wanted, [&](size_t side, const CostSample& sample, double) { sums.runs[side][sample.run] += sample.cost; });
  return sums;
}

double CostTable::change_in(Activity activity, const NodeFilter& wanted) const {
  double delta = 0;
  each_change(wanted,
              [&](size_t, const CostSample& sample, double cost) { delta += sample.activity == activity ? cost : 0; });
  return delta;
}

CostTables::CostTables(const BothSides<Observed>& sides, std::map<std::string, std::string> renames,
                       const std::map<std::string, std::string>& shared_names)
    : tree(std::move(renames), shared_names) {
  size_t stacks = 0, samples = 0;
  for (const Observed& side : sides) {
    for (const auto& [kind, capture] : *side.captures) {
      stacks += capture.profile.stack_count();
      samples += capture.profile.samples().size();
    }
  }
  tree.reserve(stacks, samples);
  cpu = table_of(tree, sides, ProfileKind::cpu, "");
  thread_time = table_of(tree, sides, ProfileKind::wall, "");
  if (sides[kHead].waits_count) time = table_of(tree, sides, ProfileKind::wall, sample_type::elapsed.name);
  lock_wait = table_of(tree, sides, ProfileKind::lock, "");
  lock_waits = table_of(tree, sides, ProfileKind::lock, sample_type::lock_waits.name);
  lock_held = table_of(tree, sides, ProfileKind::lock, sample_type::lock_held.name);
  bytes = table_of(tree, sides, ProfileKind::alloc, "");
  allocations = table_of(tree, sides, ProfileKind::alloc, sample_type::alloc_count.name);
  peak_bytes = table_of(tree, sides, ProfileKind::alloc, sample_type::live_at_peak.name);
  mapped_bytes = table_of(tree, sides, ProfileKind::alloc, sample_type::mapped_bytes.name);
  for (CostTable* waits : {&lock_wait, &lock_held}) {
    for (CostTable::SideCosts& side : waits->sides) {
      for (CostSample& sample : side.samples) sample.activity = Activity::locking;
    }
  }

  allocates_inline =
      bytes && !is_one_of(sides[kHead].captures->at(ProfileKind::alloc).quality.backend, "agent gperftools");
  time_is_elapsed = static_cast<bool>(time);
  if (!time) time = cpu ? cpu : thread_time ? thread_time : lock_wait;
  if (time_is_elapsed && cpu && cpu.unit == time.unit) {
    even_out_preemption(*this);
    time.grain = thread_time.grain = cpu.grain;
  }
}

std::vector<double> run_times(const Observed& observed) {
  return CostTables({observed, observed}, {}).time.costs().runs[kHead];
}

}  // namespace whyslow::explain
