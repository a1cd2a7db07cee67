#include "collectors/formats/address_stacks.h"

#include <fmt/core.h>

#include "collectors/formats/limits.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

// From the start of one word of a line to the end of another.
std::string from_word_to(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

// A mapping that holds no code has no path.
std::optional<MappedCode> parse_mapping(std::string_view line) {
  std::vector<std::string_view> words = split(line);
  const auto range = split(words.front(), "-:");
  const auto start = range.size() == 2 ? parse_address(range[0]) : std::nullopt;
  const auto end = range.size() == 2 ? parse_address(range[1]) : std::nullopt;
  if (!start || !end) return std::nullopt;
  MappedCode code{*start, *end};
  const bool is_proc_line = words.size() >= 5 && words[1].size() == 4 && contains(words[3], ":");
  if (is_proc_line) {
    code.file_offset = parse_address(words[2]).value_or(0);
    if (words.size() > 5 && contains(words[1], "x")) code.path = from_word_to(words[5], words.back());
    return code;
  }
  if (words.size() > 2 && words.back().size() >= 16 &&
      words.back().find_first_not_of("0123456789abcdef") == std::string_view::npos) {
    code.build_id = words.back();
    words.pop_back();
  }
  if (words.size() > 2 && words.back().starts_with("(@")) {
    code.file_offset = parse_address(trim(words.back(), "(@)")).value_or(0);
    words.pop_back();
  }
  if (words.size() > 1) code.path = from_word_to(words[1], words.back());
  return code;
}

}  // namespace

std::optional<std::uint64_t> parse_address(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  return parse_number<std::uint64_t>(word, 16);
}

std::vector<MappedCode> read_memory_map(Reading& reading) {
  constexpr std::size_t kLongestPath = 4096;
  std::vector<MappedCode> mappings;
  absl::flat_hash_map<std::string, std::string> variables;  // "build=/home/me" lets a path start with "$build".
  while (const auto whole = reading.input.next_line()) {
    const std::string_view line = trim(*whole);
    if (line.empty() || line.starts_with('#') || line.starts_with("MAPPED_LIBRARIES")) continue;
    if (auto code = parse_mapping(line)) {
      const std::size_t first_slash = std::min(code->path.find('/'), code->path.size());
      const auto variable = variables.find(code->path.substr(0, first_slash));
      if (variable != variables.end()) code->path.replace(0, first_slash, variable->second);
      if (!code->path.empty()) mappings.push_back(std::move(*code));
    } else if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
      variables["$" + std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1, kLongestPath));
    } else {
      reading.skip_line();
    }
    if (mappings.size() > limit::kMappings) {
      reading.input.fail(fmt::format("there are more mappings than the limit of {}", limit::kMappings));
    }
  }
  return mappings;
}

void AddressStacks::add(const std::vector<std::uint64_t>& leaf_first, const std::vector<double>& values) {
  reading_.check_depth(leaf_first.size());
  StackId stack = StackId::root;
  for (auto address = leaf_first.rbegin(); address != leaf_first.rend(); ++address) {
    const auto [entry, is_new] = frames_.try_emplace(*address, static_cast<FrameId>(addresses_.size()));
    if (is_new) addresses_.push_back(*address);
    stack = unnamed_.push(stack, entry->second);
  }
  unnamed_.add({stack}, values);
}

void AddressStacks::add_named(const std::vector<FrameId>& leaf_first, const std::vector<double>& values) {
  StackId stack = StackId::root;
  for (auto frame = leaf_first.rbegin(); frame != leaf_first.rend(); ++frame)
    stack = reading_.profile.push(stack, *frame);
  reading_.add({stack}, values);
}

void AddressStacks::name(const std::vector<MappedCode>& mappings,
                         bool (*is_profiler_frame)(const Profile&, const Frame&)) {
  Profile& profile = reading_.profile;
  const auto frames_at = name_addresses(reading_, mappings, addresses_);
  const std::vector<StackId> stacks =
      copy_stacks(unnamed_, profile, [&](FrameId address) { return std::span(frames_at[index(address)]); });
  for (std::size_t at = 0; at < unnamed_.samples().size(); ++at) {
    StackId stack = stacks[index(unnamed_.samples()[at].stack)];
    while (is_profiler_frame != nullptr && profile.node(stack).parent != StackId::root &&
           is_profiler_frame(profile, profile.frame(profile.node(stack).frame))) {
      stack = profile.node(stack).parent;
    }
    reading_.add({stack}, unnamed_.values(at));
  }
}

}  // namespace whyslow::formats
