// A scheduler for a job of two stages in which every producer feeds every consumer. With n tasks a stage there are
// n * n edges, which a scheduler must never visit one by one.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "whyslow.h"

using Tasks = std::vector<int>;

// Stands for all the edges between its producers and its consumers.
struct Exchange {
  Tasks producers;
  Tasks consumers;
};

struct Topology {
  std::vector<std::string> names;
  std::vector<Exchange> exchanges;
};

class Regions {
 public:
  explicit Regions(std::size_t tasks) : leaders_(tasks) { std::iota(leaders_.begin(), leaders_.end(), 0); }

  int leader_of(int task) {
    while (leaders_[task] != task) task = leaders_[task] = leaders_[leaders_[task]];
    return task;
  }
  void join(int a, int b) { leaders_[leader_of(b)] = leader_of(a); }

 private:
  Tasks leaders_;
};

Topology build_topology(int tasks_in_stage) {
  Topology topology{{}, {Exchange{}}};
  for (int task = 0; task < 2 * tasks_in_stage; ++task) {
    const bool produces = task < tasks_in_stage;
    topology.names.push_back((produces ? "map-" : "reduce-") + std::to_string(task));
    (produces ? topology.exchanges[0].producers : topology.exchanges[0].consumers).push_back(task);
  }
  return topology;
}

// Tasks that stream to each other form a region, which starts and fails as one.
int count_regions(const Topology& topology, Regions& regions) {
  for (const Exchange& exchange : topology.exchanges) {
    for (const int producer : exchange.producers) regions.join(exchange.consumers.front(), producer);
    for (const int consumer : exchange.consumers) regions.join(exchange.producers.front(), consumer);
  }
  int count = 0;
  for (int task = 0; task < static_cast<int>(topology.names.size()); ++task) count += regions.leader_of(task) == task;
  return count;
}

Tasks assign_workers(const Topology& topology, int workers) {
  Tasks worker_of;
  for (const std::string& name : topology.names) worker_of.push_back(std::hash<std::string>()(name) % workers);
  return worker_of;
}

std::size_t deploy(const Topology& topology, const Tasks& worker_of) {
  std::size_t bytes = 0;
  for (std::size_t task = 0; task < worker_of.size(); ++task) {
    bytes += ("start " + topology.names[task] + " on worker " + std::to_string(worker_of[task])).size();
  }
  return bytes;
}

Tasks tasks_to_restart(const Topology& topology, Regions& regions, int failed) {
  Tasks restarted;
  for (int task = 0; task < static_cast<int>(topology.names.size()); ++task) {
    if (regions.leader_of(task) == regions.leader_of(failed)) restarted.push_back(task);
  }
  return restarted;
}

int main(int count, char** words) {
  const int tasks = std::max(1, count > 1 ? std::atoi(words[1]) : 1000);
  std::size_t checksum = 0;
  int jobs = 0;
  whyslow_begin();
  for (const std::uint64_t start = whyslow_now(); whyslow_now() - start < 100'000'000; ++jobs) {
    whyslow_phase("topology");
    const Topology topology = build_topology(tasks);
    whyslow_phase("schedule");
    Regions regions(topology.names.size());
    checksum = count_regions(topology, regions);
    const Tasks worker_of = assign_workers(topology, 64);
    whyslow_phase("deploy");
    checksum += deploy(topology, worker_of);
    whyslow_phase("failover");
    checksum += tasks_to_restart(topology, regions, 0).size();
  }
  whyslow_end(jobs);
  std::printf("%zu\n", checksum);
}
