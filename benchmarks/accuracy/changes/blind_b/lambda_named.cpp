// what: a hot lambda became a named function that is not inlined
// verdict: none
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr uint64_t kModulus = 1000000007;

#if HEAD
__attribute__((noinline)) uint64_t modular_inverse(uint64_t value) {
  uint64_t result = 1;
  for (uint64_t power = kModulus - 2; power; power >>= 1, value = value * value % kModulus)
    if (power & 1) result = result * value % kModulus;
  return result;
}

#endif
__attribute__((noinline)) uint64_t invert_shares(std::vector<uint64_t>& shares) {
#if HEAD
  for (auto& share : shares) share = modular_inverse(share) + 1;
#else
  auto invert = [](uint64_t value) {
    uint64_t result = 1;
    for (uint64_t power = kModulus - 2; power; power >>= 1, value = value * value % kModulus)
      if (power & 1) result = result * value % kModulus;
    return result;
  };
  for (auto& share : shares) share = invert(share) + 1;
#endif
  return shares.back();
}

int main() {
  std::vector<uint64_t> shares(1000);
  std::iota(shares.begin(), shares.end(), 2);
  uint64_t sum = 0;
  for (int round = 0; round < 1000; ++round) sum += invert_shares(shares);
  printf("%lu\n", sum);
}
