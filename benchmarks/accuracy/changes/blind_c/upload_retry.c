// what: send_chunk backs off for 2 ms when the window is full; the packer gains a helper and the window check is inverted.
// verdict: regressed
// culprit: send_chunk|back_off
// kind: blocked
#include <stdint.h>
#include <stdio.h>
#include <time.h>
struct link { int in_flight; uint64_t acknowledged, pending; };
#if HEAD
static uint32_t roll(uint32_t h, unsigned char byte) { return (h ^ (h >> 11)) * 40503u + byte; }
static void back_off(void) {
    struct timespec delay = {0, 2000000};
    nanosleep(&delay, NULL);
}
#endif
__attribute__((noinline)) uint32_t pack_chunk(const unsigned char *data, size_t size, uint32_t h) {
    for (size_t i = 0; i < size; i++) {
#if HEAD
        h = roll(h, data[i]);
#else
        h = (h ^ (h >> 11)) * 40503u + data[i];
#endif
    }
    return h;
}
int window_reserve(struct link *link) {
#if HEAD
    if (link->in_flight >= 32) return 0;
    link->in_flight++;
    return 1;
#else
    if (link->in_flight < 32) {
        link->in_flight++;
        return 1;
    }
    return 0;
#endif
}
void collect_acks(struct link *link) {
    link->acknowledged += link->pending;
    link->pending = 0;
    link->in_flight = 0;
}
void send_chunk(struct link *link, uint32_t tag) {
    while (!window_reserve(link)) {
#if HEAD
        back_off();
#endif
        collect_acks(link);
    }
    link->pending += tag;
}
int main(void) {
    static unsigned char data[40000];
    struct link link = {0};
    for (size_t i = 0; i < sizeof data; i++) data[i] = i * 131;
    for (uint32_t chunk = 0; chunk < 1800; chunk++) send_chunk(&link, pack_chunk(data, sizeof data, chunk));
    collect_acks(&link);
    printf("%llu\n", (unsigned long long)link.acknowledged);
}
