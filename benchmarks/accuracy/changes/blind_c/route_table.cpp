// what: Router::find uses binary search in place of a scan; the packet digest gains a helper and a check is reordered.
// verdict: improved
// culprit: Router::find
// kind: cpu
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Route {
    uint32_t last;
    int port;
};

struct Router {
    std::vector<Route> routes;
    int find(uint32_t address) const;
};
int Router::find(uint32_t address) const {
#if HEAD
    auto it = std::partition_point(routes.begin(), routes.end(), [&](const Route& r) { return r.last < address; });
    return it == routes.end() ? -1 : it->port;
#else
    for (const Route& route : routes)
        if (route.last >= address) return route.port;
    return -1;
#endif
}
#if HEAD
static uint32_t mix(uint32_t h, uint32_t word) { return (h ^ (h >> 15)) * 2246822519u + word; }
#endif
__attribute__((noinline)) uint32_t digest(uint32_t h) {
    for (uint32_t word = 0; word < 96; word++) {
#if HEAD
        h = mix(h, word);
#else
        h = (h ^ (h >> 15)) * 2246822519u + word;
#endif
    }
    return h;
}
bool deliverable(int port, int ttl) {
#if HEAD
    return ttl > 0 && port >= 0;
#else
    return port >= 0 && ttl > 0;
#endif
}

int main() {
    Router router;
    for (uint32_t i = 1; i <= 1024; i++) router.routes.push_back({i * 1024 - 1, int(i % 48)});
    long total = 0;
    for (uint32_t packet = 0; packet < 600000; packet++) {
        uint32_t hash = digest(packet);
        int port = router.find(hash >> 12);
        if (deliverable(port, packet % 64)) total += port;
    }
    std::printf("%ld\n", total);
}
