// what: a source file of error messages, linked ahead of the unedited scanning loop, gains cases
// verdict: layout
#include <cstdio>

#include "text.h"

static unsigned char text[16384];

int main(int argc, char**) {
  for (unsigned i = 0; i < sizeof text; ++i) text[i] = i % 61 == 60 ? '\n' : 'a' + i * 7 % 26;
  long total = 0;
  for (int pass = 0; pass < 13050; ++pass) {
    long lines = weigh_lines(text, sizeof text - 1, argc);
    if (lines == 0) return complain(Problem::Empty, "input");
    total += lines;
  }
  printf("%ld\n", total);
}
// file: text.h
#pragma once

#if HEAD
enum class Problem { Empty, Unreadable, Binary };
#else
enum class Problem { Empty, Unreadable };
#endif

int complain(Problem problem, const char* name);
long weigh_lines(const unsigned char* text, long size, int weight);
// file: errors.cpp
#include <cstdio>

#include "text.h"

int complain(Problem problem, const char* name) {
#if HEAD
  if (problem == Problem::Empty) fprintf(stderr, "%s has no lines\n", name);
#else
  if (problem == Problem::Empty) fprintf(stderr, "%s is empty\n", name);
#endif
  if (problem == Problem::Unreadable) perror(name);
#if HEAD
  if (problem == Problem::Binary) fprintf(stderr, "%s is not text\n", name);
  fflush(stdout);
  fflush(stderr);
#endif
  return 1;
}
// file: scan.cpp
#include "text.h"

long weigh_lines(const unsigned char* text, long size, int weight) {
  long count = 0;
  for (long i = 0; i < size; ++i) {
    if (text[i] == '\n') count += text[i + 1] * weight;
    else if (text[i] == 0) break;
  }
  return count;
}
