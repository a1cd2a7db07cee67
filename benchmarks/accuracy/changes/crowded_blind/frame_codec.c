// what: two independent costs: a new frame is cleared whole, and the escape loop measures its text at every byte
// verdict: regressed
// culprit: frame_new|escape_into
// kind: cpu|alloc
// causal: calloc(1, sizeof *frame)
// causal: i < strlen(text)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct frame { size_t size; unsigned channel; char body[16000]; };

#if HEAD
struct frame *frame_new(unsigned channel) {
  struct frame *frame = calloc(1, sizeof *frame);
#else
struct frame *frame_new(void) {
  struct frame *frame = malloc(sizeof *frame);
#endif
  if (!frame) abort();
  frame->size = 0;
#if HEAD
  frame->channel = channel;
#endif
  return frame;
}

#if HEAD
static int needs_escape(char c) { return c == '\\' || c == '"'; }
#else
static int special(char c) { return c == '"' || c == '\\'; }
#endif

void escape_into(struct frame *frame, const char *text) {
  char *out = frame->body + frame->size;
#if HEAD
  for (size_t i = 0; i < strlen(text); i++) {
#else
  for (size_t i = 0; text[i]; i++) {
#endif
    char c = text[i];
#if HEAD
    if (needs_escape(c)) *out++ = '\\';
#else
    if (special(c)) *out++ = '\\';
#endif
    *out++ = c;
  }
  frame->size = out - frame->body;
}

unsigned frame_sum(const struct frame *frame) {
  unsigned low = frame->channel, high = 0;
  for (size_t i = 0; i < frame->size; i++) {
#if HEAD
    low += (unsigned char)frame->body[i];
    high += low;
#else
    low = low + (unsigned char)frame->body[i];
    high = high + low;
#endif
  }
  return high << 16 ^ low;
}

int main(void) {
  static char texts[16][128];
  for (int t = 0; t < 16; t++)
    for (int i = 0; i < 50 + t; i++) texts[t][i] = ' ' + (i * 37 + t * 11) % 90;
  unsigned long sum = 0;
  for (unsigned i = 0; i < 680000; i++) {
#if HEAD
    struct frame *frame = frame_new(i % 8);
#else
    struct frame *frame = frame_new();
    frame->channel = i % 8;
#endif
    escape_into(frame, texts[i % 16]);
    for (int copy = 0; copy < 3; copy++, frame->channel++) sum += frame_sum(frame);
    free(frame);
  }
  printf("%lu\n", sum);
}
