// what: The scheduler's comparison and rearming move into helpers, and a check is reordered.
// verdict: none
#include <cstdint>
#include <cstdio>
#include <queue>
#include <vector>
struct Timer {
    uint64_t due;
    uint32_t id;
};
#if HEAD
static bool firesAfter(const Timer& a, const Timer& b) { return a.due > b.due; }
static Timer rearmed(Timer timer, uint32_t delay) { return {timer.due + 1 + delay % 5000, timer.id}; }
#endif
struct Later {
    bool operator()(const Timer& a, const Timer& b) const {
#if HEAD
        return firesAfter(a, b);
#else
        return a.due > b.due;
#endif
    }
};
__attribute__((noinline)) uint32_t runTask(uint32_t state) {
    for (int i = 0; i < 60; i++) state = (state ^ (state >> 13)) * 1664525u + 7;
    return state;
}
struct Scheduler {
    std::priority_queue<Timer, std::vector<Timer>, Later> timers;
    uint64_t total = 0;
    void step();
    void run(long limit);
};
void Scheduler::step() {
    Timer timer = timers.top();
    timers.pop();
    uint32_t delay = runTask(timer.id + timer.due);
    total += delay;
#if HEAD
    timers.push(rearmed(timer, delay));
#else
    timers.push({timer.due + 1 + delay % 5000, timer.id});
#endif
}
void Scheduler::run(long limit) {
#if HEAD
    for (long fired = 0; !timers.empty() && fired < limit; fired++) step();
#else
    for (long n = 0; n < limit && !timers.empty(); n++) step();
#endif
}
int main() {
    Scheduler scheduler;
    for (uint32_t id = 0; id < 2000; id++) {
        scheduler.timers.push({id * 3ull, id});
    }
    scheduler.run(800000);
    std::printf("%llu\n", (unsigned long long)scheduler.total);
    return 0;
}
