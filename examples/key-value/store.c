#include "store.h"

#include <stdlib.h>
#include <string.h>

enum { kBuckets = 1 << 15 };

struct entry {
  struct entry* next;
  char* key;
  long value;
};

static struct entry* buckets[kBuckets];

static unsigned bucket_of(const char* key) {
  unsigned hash = 5381;
  for (size_t at = 0; key[at] != '\0'; ++at) hash = hash * 33 + (unsigned char)key[at];
  return hash % kBuckets;
}

void store_put(const char* key, long value) {
  struct entry** first = &buckets[bucket_of(key)];
  struct entry* added = malloc(sizeof *added);
  *added = (struct entry){*first, strdup(key), value};
  *first = added;
}

long store_get(const char* key) {
  for (const struct entry* found = buckets[bucket_of(key)]; found != NULL; found = found->next) {
    if (strcmp(found->key, key) == 0) return found->value;
  }
  return -1;
}
