// what: Store::put verifies each page after the copy, so it calls the unchanged checksum twice; the encoder and slot lookup are tidied.
// verdict: regressed
// culprit: Store::put
// kind: cpu
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
using Page = std::array<uint8_t, 1024>;
__attribute__((noinline)) uint32_t checksum(const Page& page) {
    uint32_t hash = 2166136261u;
    for (uint8_t byte : page) hash = (hash ^ byte) * 16777619u;
    return hash;
}
#if HEAD
static uint32_t nextState(uint32_t state) { return state * 1664525u + 1013904223u; }
#endif
__attribute__((noinline)) void encode(Page& page, uint32_t state) {
    for (size_t i = 0; i < page.size(); i += 2) {
#if HEAD
        state = nextState(state);
#else
        state = state * 1664525u + 1013904223u;
#endif
        page[i] = state >> 24;
        page[i + 1] = state >> 16;
    }
}
struct Store {
    std::vector<Page> pages{128};
    std::vector<uint32_t> sums = std::vector<uint32_t>(128);
    size_t slotOf(uint32_t id) const {
#if HEAD
        return id & 127;
#else
        return id % 128;
#endif
    }
    uint32_t put(uint32_t id, const Page& page);
};
uint32_t Store::put(uint32_t id, const Page& page) {
    size_t slot = slotOf(id);
    sums[slot] = checksum(page);
    pages[slot] = page;
#if HEAD
    if (checksum(pages[slot]) != sums[slot]) std::abort();
#endif
    return sums[slot];
}
int main() {
    Store store;
    Page page;
    uint64_t total = 0;
    for (uint32_t id = 0; id < 80000; id++) {
        encode(page, id);
        total += store.put(id, page);
    }
    std::printf("%llu\n", (unsigned long long)total);
}
