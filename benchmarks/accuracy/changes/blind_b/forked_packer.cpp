// what: a child process searches a longer window while its parent waits for it
// verdict: regressed
// culprit: longest_match
// kind: cpu
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

__attribute__((noinline)) size_t longest_match(const std::string& text, size_t at) {
#if HEAD
  const size_t window = 320;
#else
  const size_t window = 96;
#endif
  size_t best = 0;
  for (size_t from = at > window ? at - window : 0; from < at; ++from) {
    size_t length = 0;
    while (at + length < text.size() && text[from + length] == text[at + length]) ++length;
    best = std::max(best, length);
  }
  return best;
}

__attribute__((noinline)) size_t pack(const std::string& text) {
  size_t tokens = 0;
  for (size_t at = 0; at < text.size(); ++tokens) at += std::max<size_t>(1, longest_match(text, at));
  return tokens;
}

__attribute__((noinline)) std::string load_asset(size_t bytes) {
  std::mt19937 random(10);
  std::string text(bytes, ' ');
  for (char& c : text) c = ' ' + random() % 64;
  return text;
}

__attribute__((noinline)) int run_packer(const std::string& text) {
  const pid_t child = fork();
  if (child < 0) return 1;
  if (child == 0) exit(printf("%zu\n", pack(text)) < 0);
  int status = 0;
  return waitpid(child, &status, 0) != child || status != 0;
}

int main() { return run_packer(load_asset(900000)); }
