// templates ROUNDS: ordinary C++, with the standard library's templates and stacks about 30 frames deep. It prints its
// own time in seconds and its operations, as workload.cpp does.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

struct Node;
using Children = std::vector<std::unique_ptr<Node>>;
struct Node {
  std::variant<std::string, std::vector<double>, Children> value;
};

Node grow(std::mt19937& random, int depth) {
  if (depth == 0 && random() % 2 == 0) return {"key_" + std::to_string(random() % 500) + " = value"};
  if (depth == 0) {
    std::vector<double> numbers(40);
    std::ranges::generate(numbers, [&] { return std::normal_distribution()(random); });
    return {numbers};
  }
  Children children(1 + (depth % 3 == 0 ? 2 : 0));
  for (auto& child : children) child = std::make_unique<Node>(grow(random, depth - 1));
  return {std::move(children)};
}

class Index {
 public:
  void add(const Node& node) {
    std::visit([this](const auto& value) { add(value); }, node.value);
  }
  std::size_t size() const { return counts_.size() + medians_.size(); }

 private:
  void add(const std::string& line) {
    static const std::regex assignment(R"((\w+) = (\w+))");
    if (std::smatch match; std::regex_match(line, match, assignment)) ++counts_[match[1]];
  }
  void add(std::vector<double> numbers) {
    std::ranges::sort(numbers);
    std::ostringstream median;
    median << numbers[numbers.size() / 2];
    medians_[median.str()].push_back(numbers.front());
  }
  void add(const Children& children) {
    for (const auto& child : children) add_child_(*child);
  }

  std::function<void(const Node&)> add_child_ = [this](const Node& child) { add(child); };
  std::unordered_map<std::string, int> counts_;
  std::map<std::string, std::vector<double>> medians_;
};

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): a workload may abort.
  if (count != 2) return 2;
  const long rounds = std::atol(words[1]);
  const auto start = std::chrono::steady_clock::now();
  std::mt19937 random(1);
  std::size_t entries = 0;
  for (long round = 0; round < rounds; ++round) {
    Index index;
    index.add(grow(random, 12));
    entries += index.size();
  }
  std::printf("workload %.6f %ld\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              rounds);
  return entries == 0 ? 1 : 0;
}
