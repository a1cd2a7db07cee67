// what: a struct gained an inline note, so the unchanged scan of it misses the cache
// verdict: regressed
// culprit: open_exposure|Order
// kind: cpu
#include <algorithm>
#include <cstdio>
#include <vector>

struct Order {
  int price;
#if HEAD
  char note[184];
#endif
  int quantity;
};

__attribute__((noinline)) std::vector<Order> load_orders(size_t count) {
  std::vector<Order> orders(count);
  for (size_t i = 0; i < count; ++i) {
    orders[i].price = 100 + i % 50;
    orders[i].quantity = i % 13;
  }
  return orders;
}

__attribute__((noinline)) long open_exposure(const std::vector<Order>& orders, int limit) {
  long exposure = 0;
  for (const Order& order : orders) exposure += std::min(order.price, limit) * order.quantity;
  return exposure;
}

int main() {
  const auto orders = load_orders(50000);
  long sum = 0;
  for (int tick = 0; tick < 2600; ++tick) sum += open_exposure(orders, 110 + tick % 30);
  printf("%ld\n", sum);
}
