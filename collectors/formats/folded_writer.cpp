#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <utility>

#include "collectors/formats/formats.h"
#include "collectors/formats/numbers.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

constexpr std::size_t kPieceBytes = 256 << 10;  // Still in the cache when it is written.

// The format has no escapes, so the characters that would end a frame or a line are replaced.
char folded_character(char c) { return c == ';' ? ':' : static_cast<unsigned char>(c) < ' ' ? ' ' : c; }

// Eight bytes at a time, since nearly every name has nothing to replace. A byte below N borrows when N is subtracted.
bool needs_replacing(std::string_view name) {
  constexpr std::uint64_t kEach = 0x0101010101010101;
  const auto has_byte_below = [](std::uint64_t word, int limit) {
    return ((word - kEach * limit) & ~word & kEach << 7) != 0;
  };
  for (std::uint64_t word = 0; name.size() >= sizeof word; name.remove_prefix(sizeof word)) {
    std::memcpy(&word, name.data(), sizeof word);
    if (has_byte_below(word, ' ') || has_byte_below(word ^ kEach * ';', 1)) return true;
  }
  return std::ranges::any_of(name, [](char c) { return folded_character(c) != c; });
}

bool ends_in_number(std::string_view name) {
  const std::size_t before = name.find_last_not_of("0123456789.,+-eE");
  return before < name.size() - 1 && name[before] == ' ' && (is_digit(name.back()) || name.back() == '.');
}

// The sum of each stack's samples. Few stacks have any, so a bit for each tells where in a short list the sum is.
class StackSums {
 public:
  explicit StackSums(const Profile& profile) : blocks_(profile.stack_count() / kBlockSize + 1) {
    for (const Sample& sample : profile.samples())
      blocks_[index(sample.stack) / kBlockSize].bits |= bit_of(index(sample.stack));
    std::uint32_t count = 0;
    for (Block& block : blocks_) block.first = std::exchange(count, count + std::popcount(block.bits));
    sums_.resize(count);
    for (std::size_t at = 0; at < profile.samples().size(); ++at)
      sums_[place_of(index(profile.samples()[at].stack))] += profile.value(at, profile.default_type());
  }

  double operator[](std::size_t stack) const {
    return (blocks_[stack / kBlockSize].bits & bit_of(stack)) == 0 ? 0 : sums_[place_of(stack)];
  }

 private:
  static constexpr std::size_t kBlockSize = 32;
  struct Block {
    std::uint32_t bits = 0;
    std::uint32_t first = 0;
  };

  static std::uint32_t bit_of(std::size_t stack) { return 1U << stack % kBlockSize; }
  std::size_t place_of(std::size_t stack) const {
    const Block& block = blocks_[stack / kBlockSize];
    return block.first + std::popcount(block.bits & (bit_of(stack) - 1));
  }

  std::vector<Block> blocks_;
  std::vector<double> sums_;
};

// Walks the call tree in the order of names, treating the nodes that share a path of names as one.
class FoldedWriter {
 public:
  FoldedWriter(const Profile& profile, const std::function<void(std::string_view)>& write)
      : profile_(profile), write_(write), values_(profile), has_branches_(profile.stack_count()) {
    const std::string& unit = profile.types()[profile.default_type()].unit;
    whole_numbers_ = unit == "nanoseconds" || unit == "bytes";
    name_frames();
    find_branches();
  }

  void write() {
    std::string path;
    write_line(kNoStack, values_[0]);
    queue_children({0});
    std::vector<std::uint32_t> group;
    while (!pending_.empty()) {
      const Pending next = pending_.back();
      double value = 0;
      group.clear();
      do {
        group.push_back(pending_.back().node);
        value += values_[group.back()];
        pending_.pop_back();
      } while (!pending_.empty() && pending_.back().same_place(next));
      const std::string_view name = next.name;
      path.resize(next.path_size);
      if (path.empty() && (name.starts_with('#') || name.starts_with("//"))) path += '_';  // Or it is a comment.
      path += name;
      // Most nodes have one child and no value.
      for (std::uint32_t& node = group[0]; group.size() == 1 && value == 0 && has_only_next_node(node);) {
        value = values_[++node];
        (path += ';') += name_of(node);
      }
      write_line(path, value);
      path += ';';
      queue_children(group, path.size());
    }
    write_(text_);
  }

 private:
  struct Pending {
    std::string_view name;
    std::uint32_t node;
    std::size_t path_size;
    bool same_place(const Pending& other) const { return path_size == other.path_size && name == other.name; }
  };

  void name_frames() {
    names_.resize(profile_.string_count());
    for (std::size_t frame = 0; frame < profile_.frame_count(); ++frame) {
      const StringId function = profile_.frame(static_cast<FrameId>(frame)).function;
      if (names_[index(function)].empty()) names_[index(function)] = folded_name(profile_.text(function));
    }
  }

  std::string_view folded_name(std::string_view name) {
    if (needs_replacing(name)) {
      std::string& replaced = replaced_names_.emplace_back(name);
      std::ranges::transform(replaced, replaced.begin(), folded_character);
      name = replaced;
    }
    name = without_blanks(name);
    return name.empty() ? "[unknown]" : name;
  }

  std::string_view name_of(std::size_t node) const {
    return names_[index(profile_.frame(profile_.node(static_cast<StackId>(node)).frame).function)];
  }

  // The reader would pass over such a line when it counts the columns.
  bool may_be_title(std::size_t node) const {
    return profile_.node(static_cast<StackId>(node)).parent == StackId::root && contains(name_of(node), " ");
  }

  std::size_t parent_of(std::size_t node) const { return index(profile_.node(static_cast<StackId>(node)).parent); }
  bool has_next_node(std::size_t node) const {
    return node + 1 < profile_.stack_count() && parent_of(node + 1) == node;
  }
  bool has_only_next_node(std::size_t node) const { return !has_branches_[node] && has_next_node(node); }

  void find_branches() {
    for (std::size_t node = 1; node < profile_.stack_count(); ++node) {
      if (all_leaves_numbered_ && values_[node] != 0)
        all_leaves_numbered_ = ends_in_number(name_of(node)) || may_be_title(node);
      if (has_next_node(node - 1)) continue;
      branches_.emplace_back(parent_of(node), node);
      has_branches_[parent_of(node)] = true;
    }
    std::ranges::sort(branches_);
  }

  void queue_children(const std::vector<std::uint32_t>& parents, std::size_t path_size = 0) {
    const std::size_t first = pending_.size();
    for (const std::uint32_t parent : parents) {
      if (has_next_node(parent)) pending_.push_back({name_of(parent + 1), parent + 1, path_size});
      if (!has_branches_[parent]) continue;
      for (auto at = std::ranges::lower_bound(branches_, std::pair(parent, 0U));
           at != branches_.end() && at->first == parent; ++at) {
        pending_.push_back({name_of(at->second), at->second, path_size});
      }
    }
    if (pending_.size() > first + 1)
      std::ranges::sort(pending_.begin() + first, pending_.end(), std::greater(), &Pending::name);
  }

  void write_line(std::string_view path, double value) {
    if (whole_numbers_ && value != 0) value = static_cast<double>(round_(value));
    if (value == 0) return;
    text_ += path;
    // If every line ended in two numbers, the file would read as one with two columns.
    if (all_leaves_numbered_ && ends_in_number(path)) text_[text_.rfind(' ')] = '_';
    text_ += ' ';
    append_decimal(text_, value);
    text_ += '\n';
    if (text_.size() < kPieceBytes) return;
    write_(text_);
    text_.clear();
  }

  const Profile& profile_;
  const std::function<void(std::string_view)>& write_;
  StackSums values_;
  std::vector<std::string_view> names_;  // By StringId.
  std::deque<std::string> replaced_names_;
  // Parent and child, where the child is not the node that follows it.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> branches_;
  std::vector<bool> has_branches_;  // By StackId.
  std::vector<Pending> pending_;
  bool whole_numbers_ = false;
  bool all_leaves_numbered_ = true;
  CarryRounder round_;
  std::string text_;
};

}  // namespace

void write_folded(const Profile& profile, const std::function<void(std::string_view)>& write) {
  if (!profile.types().empty()) FoldedWriter(profile, write).write();
}

std::string to_folded(const Profile& profile) {
  std::string text;
  write_folded(profile, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace whyslow::formats
