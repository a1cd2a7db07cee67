#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

#include "collectors/formats/formats.h"
#include "collectors/formats/numbers.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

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

// Walks the call tree in the order of names, treating the nodes that share a path of names as one.
class FoldedWriter {
 public:
  explicit FoldedWriter(const Profile& profile) : profile_(profile), has_value_(profile.stack_count()) {
    for (std::size_t at = 0; at < profile.samples().size(); ++at) {
      const std::size_t node = index(profile.samples()[at].stack);
      has_value_[node] = (values_[node] += profile.value(at, profile.default_type())) != 0;
    }
    const std::string& unit = profile.types()[profile.default_type()].unit;
    whole_numbers_ = unit == "nanoseconds" || unit == "bytes";
    name_frames();
    link_children();
  }

  std::string write() {
    std::string path;
    write_line(kNoStack, own_value(0));
    queue_children({0});
    std::vector<std::uint32_t> group;
    while (!pending_.empty()) {
      const Pending next = pending_.back();
      double value = 0;
      group.clear();
      do {
        group.push_back(pending_.back().node);
        value += own_value(group.back());
        pending_.pop_back();
      } while (!pending_.empty() && pending_.back().same_place(next));
      const std::string_view name = next.name;
      path.resize(next.path_size);
      if (path.empty() && (name.starts_with('#') || name.starts_with("//"))) path += '_';  // Or it is a comment.
      path += name;
      write_line(path, value);
      path += ';';
      queue_children(group, path.size());
    }
    return std::move(text_);
  }

 private:
  struct Pending {
    std::string_view name;
    std::uint32_t node;
    std::size_t path_size;
    bool same_place(const Pending& other) const { return path_size == other.path_size && name == other.name; }
  };

  double own_value(std::uint32_t node) const { return has_value_[node] ? values_.at(node) : 0; }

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

  // Leaves out the branches without a value, and reserves room for the text.
  void link_children() {
    constexpr std::size_t kRoomForValue = 16;
    first_child_.resize(has_value_.size());
    next_sibling_.resize(has_value_.size());
    std::vector<std::uint32_t> lines_below(has_value_.size());
    std::size_t size = 0;
    for (std::size_t node = has_value_.size() - 1; node > 0; --node) {
      if (has_value_[node]) {
        ++lines_below[node];
        size += kRoomForValue;
        all_leaves_numbered_ = all_leaves_numbered_ && (ends_in_number(name_of(node)) || may_be_title(node));
      }
      if (lines_below[node] == 0) continue;
      const std::size_t parent = index(profile_.node(static_cast<StackId>(node)).parent);
      next_sibling_[node] = std::exchange(first_child_[parent], node);
      lines_below[parent] += lines_below[node];
      size += lines_below[node] * (name_of(node).size() + 1);
    }
    text_.reserve(size);
  }

  void queue_children(const std::vector<std::uint32_t>& parents, std::size_t path_size = 0) {
    const std::size_t first = pending_.size();
    for (const std::uint32_t parent : parents) {
      for (std::uint32_t child = first_child_[parent]; child != 0; child = next_sibling_[child]) {
        pending_.push_back({name_of(child), child, path_size});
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
  }

  const Profile& profile_;
  std::vector<bool> has_value_;  // By StackId. Most nodes have none.
  absl::flat_hash_map<std::uint32_t, double> values_;
  std::vector<std::string_view> names_;  // By StringId.
  std::deque<std::string> replaced_names_;
  std::vector<std::uint32_t> first_child_;
  std::vector<std::uint32_t> next_sibling_;
  std::vector<Pending> pending_;
  bool whole_numbers_ = false;
  bool all_leaves_numbered_ = true;
  CarryRounder round_;
  std::string text_;
};

}  // namespace

std::string to_folded(const Profile& profile) { return profile.types().empty() ? "" : FoldedWriter(profile).write(); }

}  // namespace whyslow::formats
