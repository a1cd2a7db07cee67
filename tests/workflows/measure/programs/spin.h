#pragma once

#include <whyslow.h>

// Each use is a function of its own in a profile.
#define SPINNER(name)                                                         \
  __attribute__((noinline)) void name(double microseconds) {                  \
    const double until = whyslow_now() + microseconds * 1000;                 \
    while (whyslow_now() < until) asm volatile("" : : "r"(#name) : "memory"); \
  }
