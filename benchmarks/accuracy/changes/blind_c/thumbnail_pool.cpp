// what: Cache::fill takes its lock before rendering, so two workers take turns; the renderer gains a helper and the worker loop is rewritten.
// verdict: regressed
// culprit: Cache::fill
// kind: lock
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <thread>
#include <unordered_map>
#if HEAD
static uint64_t blend(uint64_t a, uint64_t b) { return (a ^ (a >> 29)) * 0x9e3779b97f4a7c15ull + b; }
#endif
__attribute__((noinline)) uint64_t render(int id) {
    uint64_t pixel = id;
    for (int i = 0; i < 400000; i++) {
#if HEAD
        pixel = blend(pixel, i);
#else
        pixel = (pixel ^ (pixel >> 29)) * 0x9e3779b97f4a7c15ull + i;
#endif
    }
    return pixel;
}
struct Cache {
    std::mutex mutex;
    std::unordered_map<int, uint64_t> images;
    void fill(int id);
};
void Cache::fill(int id) {
#if HEAD
    std::lock_guard<std::mutex> guard(mutex);
    if (images.count(id)) return;
    uint64_t image = render(id);
#else
    uint64_t image = render(id);
    std::lock_guard<std::mutex> guard(mutex);
#endif
    images.emplace(id, image);
}
void worker(Cache& cache, int first) {
#if HEAD
    for (int id = first; id < 400; id += 2) cache.fill(id);
#else
    int id = first;
    while (id < 400) {
        cache.fill(id);
        id += 2;
    }
#endif
}
int main() {
    Cache cache;
    std::thread even(worker, std::ref(cache), 0);
    std::thread odd(worker, std::ref(cache), 1);
    even.join();
    odd.join();
    uint64_t total = 0;
    for (const auto& entry : cache.images) total += entry.second;
    std::printf("%llu\n", (unsigned long long)total);
}
