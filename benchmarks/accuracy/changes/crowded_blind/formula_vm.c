// what: the compiler folds constants only when the result fits a byte, so the edited interpreter runs more instructions
// verdict: regressed
// culprit: emit_operator|run
// kind: cpu
// causal: <= 127
#include <stdio.h>

#include "vm.h"

int main(void) {
  struct program program = {0};
  compile(&program, "x 60 60 * 24 * 7 * * x 1024 4 * 512 + 3 * + ^ 365 24 * 6 + 60 * +");
  unsigned long sum = 0;
#if HEAD
  for (long row = 0; row < 7400000; row++) sum += run(&program, row);
#else
  for (long x = 0; x < 7400000; x++) sum += run(&program, x);
#endif
  printf("%lu\n", sum);
}
// file: vm.h
#pragma once

#if HEAD
enum op { PUSH, LOAD, ADD, MUL, XOR, SUB };
#else
enum op { PUSH, LOAD, ADD, MUL, XOR };
#endif
struct instruction { enum op op; long value; };
struct program { struct instruction code[64]; int size; };

void compile(struct program *p, const char *text);
long run(const struct program *p, long x);
// file: compile.c
#include <stdlib.h>

#include "vm.h"

static void emit(struct program *p, enum op op, long value) { p->code[p->size++] = (struct instruction){op, value}; }

static void emit_operator(struct program *p, enum op op) {
  struct instruction *top = p->code + p->size;
  if ((op == ADD || op == MUL) && top[-1].op == PUSH && top[-2].op == PUSH) {
    long folded = op == ADD ? top[-2].value + top[-1].value : top[-2].value * top[-1].value;
#if HEAD
    if (folded <= 127) {
#else
    if (folded <= 0x7fffffff) {
#endif
      p->size -= 2;
      emit(p, PUSH, folded);
      return;
    }
  }
  emit(p, op, 0);
}

void compile(struct program *p, const char *text) {
  while (*text) {
    char c = *text, *end = (char *)text + 1;
    if (c >= '0' && c <= '9') emit(p, PUSH, strtol(text, &end, 10));
#if HEAD
    else if (c == '-') emit_operator(p, SUB);
#endif
    else if (c == 'x') emit(p, LOAD, 0);
    else if (c != ' ') emit_operator(p, c == '+' ? ADD : c == '*' ? MUL : XOR);
    text = end;
  }
}
// file: run.c
#include "vm.h"

long run(const struct program *p, long x) {
#if HEAD
  long stack[32], *top = stack;
#else
  long stack[16], *top = stack;
#endif
  for (const struct instruction *i = p->code, *end = i + p->size; i < end; i++) {
    switch (i->op) {
      case PUSH: *top++ = i->value; break;
      case LOAD: *top++ = x; break;
      case ADD: top--, top[-1] += *top; break;
      case MUL: top--, top[-1] *= *top; break;
      case XOR: top--, top[-1] ^= *top; break;
#if HEAD
      case SUB: top--, top[-1] -= *top; break;
#endif
    }
  }
#if HEAD
  return top[-1];
#else
  return stack[0];
#endif
}
