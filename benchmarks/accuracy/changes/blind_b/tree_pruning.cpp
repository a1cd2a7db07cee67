// what: a recursive range query lost one of its early exits
// verdict: regressed
// culprit: sum_range
// kind: cpu
#include <cstdio>
#include <deque>

struct Node {
  int key;
  Node* left;
  Node* right;
};

__attribute__((noinline)) Node* build_index(std::deque<Node>& nodes, int low, int high) {
  if (low >= high) return nullptr;
  const int middle = (low + high) / 2;
  nodes.push_back({middle, build_index(nodes, low, middle), build_index(nodes, middle + 1, high)});
  return &nodes.back();
}

__attribute__((noinline)) long sum_range(const Node* node, int low, int high) {
  if (!node) return 0;
  if (node->key < low) return sum_range(node->right, low, high);
#if HEAD
#else
  if (node->key > high) return sum_range(node->left, low, high);
#endif
  return (node->key <= high ? node->key : 0) + sum_range(node->left, low, high) + sum_range(node->right, low, high);
}

int main() {
  std::deque<Node> nodes;
  const Node* root = build_index(nodes, 0, 2047);
  long sum = 0;
  for (int i = 0; i < 78000; ++i) {
    const int low = i * 31 % 1600;
    sum += sum_range(root, low, low + 400);
  }
  printf("%ld\n", sum);
}
