// what: a recursive walk now shares one path buffer where it built a string for each node
// verdict: improved
// culprit: list_paths
// kind: alloc
#include <cstdio>
#include <string>
#include <vector>

struct Node {
  std::string name;
  std::vector<Node> children;
};

__attribute__((noinline)) Node build_tree(int depth, int index) {
  Node node{"package_" + std::to_string(index), {}};
  for (int i = 0; depth > 0 && i < 4; ++i) node.children.push_back(build_tree(depth - 1, i));
  return node;
}

#if HEAD
__attribute__((noinline)) size_t list_paths(const Node& node, std::string& path) {
  const size_t parent_size = path.size();
  path.append("/").append(node.name);
  size_t bytes = path.size();
  for (const Node& child : node.children) bytes += list_paths(child, path);
  path.resize(parent_size);
  return bytes;
}
#else
__attribute__((noinline)) size_t list_paths(const Node& node, const std::string& parent) {
  std::string path = parent + "/" + node.name;
  size_t bytes = path.size();
  for (const Node& child : node.children) bytes += list_paths(child, path);
  return bytes;
}
#endif

int main() {
  const Node root = build_tree(5, 0);
  std::string prefix = "projects/example/sources";
  size_t bytes = 0;
  for (int i = 0; i < 2300; ++i) bytes += list_paths(root, prefix);
  printf("%zu\n", bytes);
}
