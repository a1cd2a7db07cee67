// what: an accessor that gains a bounds check now returns the posting list by value, so every query copies two lists
// verdict: regressed
// culprit: postings|shared_documents
// kind: alloc|cpu
// causal: Postings postings(unsigned term) const { return term <
#include <cstdio>

#include "index.h"

static unsigned seed = 99;
static unsigned next(unsigned limit) { return ((seed = seed * 1103515245 + 12345) >> 8) % limit; }

// Counts matches among the first few documents only, as a page of results does.
#if HEAD
unsigned shared_documents(const Index& index, unsigned first, unsigned second, size_t depth) {
#else
unsigned shared_documents(const Index& index, unsigned first, unsigned second) {
#endif
  const Postings& a = index.postings(first);
  const Postings& b = index.postings(second);
  unsigned found = 0;
#if HEAD
  for (size_t i = 0, j = 0; i + j < depth && i < a.size() && j < b.size();) {
#else
  for (size_t i = 0, j = 0; i < a.size() && j < b.size() && i + j < 24;) {
#endif
    unsigned x = a[i], y = b[j];
#if HEAD
    found += x == y ? 1 : 0;
#else
    found += x == y;
#endif
    i += x <= y;
    j += y <= x;
  }
  return found;
}

int main() {
  Index index(400);
  for (unsigned document = 0; document < 6000; ++document)
    for (int word = 0; word < 50; ++word) index.add(next(400), document);
  unsigned long sum = 0;
  for (int query = 0; query < 1100000; ++query) {
    unsigned first = next(400), second = next(400);
#if HEAD
    sum = sum * 3 + shared_documents(index, first, second, kPageDepth);
#else
    sum = sum * 3 + shared_documents(index, first, second);
#endif
  }
  printf("%lu %zu\n", sum, index.entries());
}
// file: index.h
#pragma once
#include <vector>

using Postings = std::vector<unsigned>;
#if HEAD
constexpr size_t kPageDepth = 24;
#endif

class Index {
 public:
  explicit Index(unsigned terms) : lists_(terms) {}

  void add(unsigned term, unsigned document) {
    Postings& list = lists_[term];
#if HEAD
    if (!list.empty() && list.back() == document) return;
    list.push_back(document);
#else
    if (list.empty() || list.back() != document) list.push_back(document);
#endif
  }

#if HEAD
  Postings postings(unsigned term) const { return term < lists_.size() ? lists_[term] : Postings(); }
#else
  const Postings& postings(unsigned term) const { return lists_[term]; }
#endif

  size_t entries() const {
    size_t total = 0;
#if HEAD
    for (const Postings& list : lists_) total += list.size();
#else
    for (size_t i = 0; i < lists_.size(); ++i) total += lists_[i].size();
#endif
    return total;
  }

 private:
  std::vector<Postings> lists_;
};
