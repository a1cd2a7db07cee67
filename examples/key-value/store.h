#pragma once

void store_put(const char* key, long value);
// -1 for a key that is not there.
long store_get(const char* key);
