#include "profilers/wall/elapsed.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "profilers/wall/timeline.h"

namespace whyslow::profilers {
namespace {

using ::testing::ElementsAre;

// Threads 1, 2, ... of one process, each with its state and the thread that it waits for.
std::vector<double> shares_of(const std::vector<std::pair<State, pid_t>>& states) {
  std::vector<ThreadNow> threads;
  threads.reserve(states.size());
  for (const auto& [state, waker] : states)
    threads.push_back({1, static_cast<pid_t>(threads.size() + 1), 0, {state}, waker});
  return share_instant(threads, 1);
}

TEST(Elapsed, ThreadThatNobodyWaitsForGetsNothing) {
  EXPECT_THAT(shares_of({{State::running, 0}, {State::running, 0}}), ElementsAre(1, 0));
  EXPECT_THAT(shares_of({{State::join, 3}, {State::running, 0}, {State::running, 0}}), ElementsAre(0, 0, 1));
}

TEST(Elapsed, LockPassesTheTimeToItsSleepingHolder) {
  EXPECT_THAT(shares_of({{State::join, 2}, {State::lock, 3}, {State::sleep, 0}, {State::condition, 0}}),
              ElementsAre(0, 0, 1, 0));
}

TEST(Elapsed, UnknownWakerMeansTheRunningThreads) {
  EXPECT_THAT(shares_of({{State::pipe, 0}, {State::running, 0}, {State::sleep, 0}, {State::running, 0}}),
              ElementsAre(0, 0.5, 0, 0.5));
}

TEST(Elapsed, AClientsWaitForItsServerStaysWithItBesideABusyThread) {
  const std::vector<ThreadNow> threads{{1, 1, 0, {.state = State::socket, .peer = Peer::partner}}, {1, 2}};
  EXPECT_THAT(share_instant(threads, 1), ElementsAre(1, 0));
}

TEST(Elapsed, ServersGetAWaitOnlyWhileTheyWork) {
  std::vector<ThreadNow> threads{{1, 1, 0, {State::poll}}, {1, 2, 0, {State::condition}}};
  EXPECT_THAT(share_instant_of_servers(threads), ElementsAre(0, 0));
  threads.push_back({.pid = 1, .tid = 3, .in_background = true});
  threads[1].wait = {State::file};
  EXPECT_THAT(share_instant_of_servers(threads), ElementsAre(0, 1, 0));
}

TEST(Elapsed, SharesAlwaysSumToOne) {
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::pair<State, pid_t>> states(1 + random() % 6);
    for (auto& state : states) state = {static_cast<State>(random() % 12), random() % 8};
    const std::vector<double> shares = shares_of(states);
    ASSERT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-9);
  }
}

TEST(Timeline, LongRunStaysBoundedAndWhole) {
  TimelineBuilder builder;
  for (int step = 0; step < 100'000; ++step)
    builder.add(1, "main", {step * 1e6, (step + 1) * 1e6, {static_cast<StackId>(step % 7)}});
  const auto spans = builder.take().at(0).spans;
  EXPECT_LE(spans.size(), TimelineBuilder::kMostSpans);
  EXPECT_EQ(spans.front().start_ns, 0);
  EXPECT_EQ(spans.back().end_ns, 1e11);
}

}  // namespace
}  // namespace whyslow::profilers
