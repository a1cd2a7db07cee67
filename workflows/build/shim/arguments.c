// Restarts compilers, linkers and strip with arguments that keep debug information and leave the machine code as it is.
// Acting inside the tool, and not through PATH, reaches it under any name or path.
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "workflows/build/shim/tools.h"
#include "workflows/build/shim/trace_writer.h"

struct Tool {
  const char* names;
  const char* dropped;
  char* added;
};

static const struct Tool kCCompiler = {WHYSLOW_C_COMPILERS, " -s -gsplit-dwarf ", "-g"};
// Its debug information comes from Cargo's settings.
static const struct Tool kRustCompiler = {" rustc ", " ", NULL};
static const struct Tool kStrippers[] = {
    {" ld ld.bfd ld.gold ld.lld ld.mold mold ", " -s -S -x --strip-all -strip-all --strip-debug --discard-all ", NULL},
    {" objcopy ", " -S -g -x --strip-all --strip-debug --strip-unneeded --discard-all ", NULL},
    // Given one symbol to remove, strip leaves all the others.
    {" strip ", " -s -S -g -d -x --strip-all --strip-debug --strip-unneeded --discard-all ",
     "--strip-symbol=whyslow.none"},
};

static bool lists(const char* list, const char* word, size_t length) {
  for (const char* entry = list + 1; *entry != 0; entry = strchr(entry, ' ') + 1) {
    if (strcspn(entry, " ") == length && memcmp(entry, word, length) == 0) return true;
  }
  return false;
}

bool is_named(const char* path, const char* names) {
  const char* name = basename(path);
  const char* end = name + strlen(name);
  while (end > name && strchr("0123456789.-", end[-1]) != NULL) --end;
  const char* start = end;
  while (start > name && start[-1] != '-') --start;
  return lists(names, start, end - start);
}

size_t count_of(char* const* words) {
  size_t count = 0;
  while (words != NULL && words[count] != NULL) ++count;
  return count;
}

bool has_any(char* const* words, const char* list) {
  for (; *words != NULL; ++words) {
    if (lists(list, *words, strlen(*words))) return true;
  }
  return false;
}

static bool is_done(int count, char** words, const struct Tool* tool) {
  return !has_any(words, tool->dropped) && (tool->added == NULL || strcmp(words[count - 1], tool->added) == 0);
}

// `edited` needs room for one more word.
static void edit_arguments(char* const* words, const struct Tool* tool, char** edited) {
  int kept = 0;
  for (; *words != NULL; ++words) {
    const bool is_for_linker = kept > 0 && strcmp(edited[kept - 1], "-Xlinker") == 0;
    if (is_for_linker || !lists(tool->dropped, *words, strlen(*words))) edited[kept++] = *words;
  }
  edited[kept] = tool->added;
  edited[kept + 1] = NULL;
}

// `cached_job` is set for a compiler whose output may be in the cache.
static void restart(int count, char** words, const struct Tool* tool, const char* cached_job) {
  char program[PATH_MAX] = "";
  char** edited = calloc(count + 2, sizeof *edited);
  if (edited != NULL && readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
    edit_arguments(words, tool, edited);
    if (cached_job != NULL) compile(cached_job, program, edited);
    execv(program, edited);
  }
  free(edited);
}

// -g would change the preprocessor's output.
static bool is_left_alone(char* const* words) { return has_any(words, " -E -- -cc1 -cc1as "); }

bool restore_before_start(const char* program, char* const* words, char* const* environment) {
  if (!is_named(words[0], kCCompiler.names) || is_compiling() || !has_any(words, " -c ") || is_left_alone(words)) {
    return false;
  }
  char job[kJobSize];
  name_job(words, job);
  char* edited[count_of(words) + 2];
  edit_arguments(words, &kCCompiler, edited);
  if (!restore(job, program, edited, environment)) return false;
  trace(kCompiler, program);
  return true;
}

// glibc passes main's arguments to constructors.
__attribute__((constructor)) static void enter(int count, char** words) {
  if (count < 1) return;
  const char* job = start_trace(words);
  start_following();
  const char* program = (const char*)getauxval(AT_EXECFN);
  trace(kRan, program);
  const bool is_rust = is_named(words[0], kRustCompiler.names);
  if ((is_rust || is_named(words[0], kCCompiler.names)) && !is_compiling()) {
    trace(kCompiler, program);
    setenv(WHYSLOW_JOB_VARIABLE, job, 1);
    if (!is_left_alone(words)) {
      restart(count, words, is_rust ? &kRustCompiler : &kCCompiler, has_any(words, " -c --out-dir ") ? job : NULL);
    }
  }
  if (strcmp(basename(words[0]), "eu-strip") == 0) return;  // It has other options.
  for (size_t index = 0; index < sizeof kStrippers / sizeof *kStrippers; ++index) {
    const struct Tool* tool = &kStrippers[index];
    if (is_named(words[0], tool->names) && !is_done(count, words, tool)) restart(count, words, tool, NULL);
  }
}
