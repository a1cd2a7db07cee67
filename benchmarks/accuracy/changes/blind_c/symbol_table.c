// what: The symbol table gains a probe helper, a named hash constant and a check on name formatting.
// verdict: none
#include <stdint.h>
#include <stdio.h>
#include <string.h>
enum { SLOTS = 8192, NAMES = 3000 };
struct symbol { const char *name; uint32_t hash, uses; };
static struct symbol table[SLOTS];
#if HEAD
static const uint32_t FNV_PRIME = 16777619u;
static uint32_t next_slot(uint32_t slot) { return (slot + 1) % SLOTS; }
#endif
__attribute__((noinline)) uint32_t hash_name(const char *name) {
    uint32_t hash = 2166136261u;
    for (; *name; name++) {
#if HEAD
        hash = (hash ^ (unsigned char)*name) * FNV_PRIME;
#else
        hash = (hash ^ (unsigned char)*name) * 16777619u;
#endif
    }
    return hash;
}
__attribute__((noinline)) struct symbol *intern(const char *name) {
    uint32_t hash = hash_name(name), slot = hash % SLOTS;
    while (table[slot].name) {
        if (table[slot].hash == hash && !strcmp(table[slot].name, name)) return &table[slot];
#if HEAD
        slot = next_slot(slot);
#else
        slot = (slot + 1) & (SLOTS - 1);
#endif
    }
    table[slot].name = name;
    table[slot].hash = hash;
    return &table[slot];
}
static char names[NAMES][48];
int load_names(void) {
    for (int i = 0; i < NAMES; i++) {
#if HEAD
        if (snprintf(names[i], sizeof names[i], "compiler_frontend_module_%d_item_%d", i % 40, i) <= 0) return 0;
#else
        sprintf(names[i], "compiler_frontend_module_%d_item_%d", i % 40, i);
#endif
    }
    return 1;
}
int main(void) {
    if (!load_names()) return 1;
    uint64_t total = 0;
    for (int pass = 0; pass < 1400; pass++) {
        for (int i = 0; i < NAMES; i++) {
            struct symbol *symbol = intern(names[i]);
            total += ++symbol->uses;
        }
    }
    printf("%llu\n", (unsigned long long)total);
    return 0;
}
