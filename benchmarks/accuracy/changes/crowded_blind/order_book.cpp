// what: an order gains an inline note in a header, so each insertion into the sorted book moves four times the bytes
// verdict: regressed
// culprit: Order|place
// kind: cpu
// causal: char note[
#include <cstdio>

#include "book.h"

int main() {
  Book book;
  unsigned seed = 17;
  unsigned long traded = 0;
  for (unsigned id = 0; id < 2800000; ++id) {
    seed = seed * 1664525 + 1013904223;
    Order order{};
    order.id = id;
    order.price = (seed >> 12) % 5000 + id / 4;
#if HEAD
    order.quantity = 1 + (seed >> 26);
#else
    order.size = 1 + (seed >> 26);
#endif
    book.place(order);
#if HEAD
    if (book.depth() > kMaxDepth) traded += book.take_best();
#else
    if (book.depth() > 600) traded += book.take_best();
#endif
  }
  printf("%lu\n", traded);
}
// file: book.h
#pragma once
#include <cstddef>
#include <vector>

#if HEAD
constexpr size_t kMaxDepth = 600;

#endif
struct Order {
  unsigned long id;
#if HEAD
  unsigned quantity;
#else
  unsigned size;
#endif
  unsigned price;
#if HEAD
  char note[48];
#endif
};

class Book {
 public:
  void place(const Order& order);
  unsigned long take_best();
  size_t depth() const { return orders_.size(); }

 private:
  std::vector<Order> orders_;  // The cheapest is last.
};
// file: book.cpp
#include "book.h"

void Book::place(const Order& order) {
  size_t low = 0, high = orders_.size();
  while (low < high) {
#if HEAD
    size_t middle = low + (high - low) / 2;
#else
    size_t middle = (low + high) / 2;
#endif
    if (orders_[middle].price > order.price) low = middle + 1;
    else high = middle;
  }
#if HEAD
  orders_.insert(orders_.cbegin() + low, order);
#else
  orders_.insert(orders_.begin() + low, order);
#endif
}

unsigned long Book::take_best() {
  const Order& best = orders_.back();
#if HEAD
  unsigned long value = best.quantity * best.price + best.id;
#else
  unsigned long value = best.size * best.price + best.id;
#endif
  orders_.pop_back();
  return value;
}
