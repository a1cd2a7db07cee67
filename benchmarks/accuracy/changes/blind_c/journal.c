// what: journal_append flushes after every eighth record; the checksum and the record builder are tidied.
// verdict: regressed
// culprit: journal_append
// kind: kernel
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct record { uint32_t words[15], sum; };
struct journal { int fd; size_t used; off_t offset; struct record pending[512]; };
__attribute__((noinline)) uint32_t record_sum(const struct record *r) {
    const unsigned char *bytes = (const unsigned char *)r->words;
    uint32_t sum = 2166136261u;
#if HEAD
    for (size_t i = 0; i < sizeof r->words; i++)
#else
    for (size_t i = 0; i < 60; i++)
#endif
        sum = ((sum >> 7) ^ sum ^ bytes[i]) * 16777619u;
    return sum;
}
void record_build(struct record *r, uint32_t sequence) {
    for (int i = 0; i < 15; i++) {
#if HEAD
        r->words[i] = i + 31 * sequence;
#else
        r->words[i] = sequence * 31 + i;
#endif
    }
    r->sum = record_sum(r);
}
void journal_flush(struct journal *j) {
    size_t size = j->used * sizeof(struct record);
    if (pwrite(j->fd, j->pending, size, j->offset) != (ssize_t)size) exit(1);
    j->offset = (j->offset + size) % (1 << 18);
    j->used = 0;
}
void journal_append(struct journal *j, const struct record *r) {
    j->pending[j->used++] = *r;
#if HEAD
    if (j->used >= 8) journal_flush(j);
#else
    if (j->used == 512) journal_flush(j);
#endif
}
int main(void) {
    static struct journal j;
    j.fd = open("journal.tmp", O_CREAT | O_WRONLY, 0600);
    if (j.fd < 0) return 1;
    unlink("journal.tmp");
    uint32_t total = 0;
    for (uint32_t sequence = 0; sequence < 1500000; sequence++) {
        struct record r;
        record_build(&r, sequence);
        journal_append(&j, &r);
        total += r.sum;
    }
    journal_flush(&j);
    printf("%u\n", total);
    return close(j.fd);
}
