#include "workflows/report/top/function_totals.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "collectors/formats/formats.h"

namespace whyslow::top {
namespace {

// By StackId.
std::vector<double> own_values(const Profile& profile) {
  std::vector<double> own(profile.stack_count());
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    own[index(profile.samples()[at].stack)] += profile.value(at, profile.default_type());
  }
  return own;
}

const Frame& frame_at(const Profile& profile, std::size_t stack) {
  return profile.frame(profile.node(static_cast<StackId>(stack)).frame);
}

std::size_t parent_of(const Profile& profile, std::size_t stack) {
  return index(profile.node(static_cast<StackId>(stack)).parent);
}

template <typename Key, typename Namer>
std::vector<Cost> named(const std::map<Key, Cost>& costs, Namer name_of) {
  std::vector<Cost> list;
  list.reserve(costs.size());
  for (const auto& [key, cost] : costs) list.push_back({std::string(name_of(key)), cost.self, cost.total});
  return list;
}

}  // namespace

std::vector<Cost> function_costs(const Profile& profile) {
  const std::vector<double> own = own_values(profile);
  std::vector<double> inclusive = own;
  std::vector<std::uint32_t> first_child(own.size());
  std::vector<std::uint32_t> next_sibling(own.size());
  for (std::size_t stack = own.size() - 1; stack > 0; --stack) {
    inclusive[parent_of(profile, stack)] += inclusive[stack];
    next_sibling[stack] = std::exchange(first_child[parent_of(profile, stack)], stack);
  }

  std::vector<Cost> by_name(profile.string_count());
  std::vector<std::uint32_t> open_calls(profile.string_count());
  for (std::size_t stack = first_child[0]; stack != 0;) {
    const Frame& frame = frame_at(profile, stack);
    const bool is_only_a_thread = own[stack] == 0 && profile.text(frame.module) == formats::kThreadModule;
    by_name[index(frame.function)].self += own[stack];
    if (open_calls[index(frame.function)] == 0 && !is_only_a_thread)
      by_name[index(frame.function)].total += inclusive[stack];
    open_calls[index(frame.function)] += is_only_a_thread ? 0 : 1;
    std::size_t next = first_child[stack];
    for (; next == 0 && stack != 0; stack = parent_of(profile, stack)) {
      std::uint32_t& calls = open_calls[index(frame_at(profile, stack).function)];
      if (calls > 0) --calls;
      next = next_sibling[stack];
    }
    stack = next;
  }

  std::vector<Cost> costs;
  if (own[0] != 0) costs.push_back({std::string(formats::kNoStack), own[0], own[0]});
  for (std::size_t name = 0; name < by_name.size(); ++name) {
    const Cost& cost = by_name[name];
    if (cost.self == 0 && cost.total == 0) continue;
    costs.push_back({std::string(profile.text(static_cast<StringId>(name))), cost.self, cost.total});
  }
  return costs;
}

Neighbours neighbours_of(const Profile& profile, std::string_view function) {
  // The nodes of the function's calls on the way to a node, and the node that its innermost call leads to.
  struct Calls {
    std::uint32_t outermost = 0, innermost = 0, callee = 0;
  };
  const std::vector<double> own = own_values(profile);
  std::vector<Calls> calls_above(own.size());
  std::map<StringId, Cost> callers;
  std::map<StringId, Cost> callees;
  std::map<std::pair<StringId, std::uint32_t>, Cost> lines;
  for (std::uint32_t stack = 1; stack < own.size(); ++stack) {
    Calls& calls = calls_above[stack] = calls_above[parent_of(profile, stack)];
    if (profile.text(frame_at(profile, stack).function) == function) {
      calls = {calls.outermost != 0 ? calls.outermost : stack, stack, 0};
    } else if (calls.innermost != 0 && calls.callee == 0) {
      calls.callee = stack;
    }
    if (calls.innermost == 0 || own[stack] == 0) continue;
    const auto charge = [&](Cost& cost, std::uint32_t self_stack) {
      cost.total += own[stack];
      if (stack == self_stack) cost.self += own[stack];
    };
    if (const std::size_t caller = parent_of(profile, calls.outermost); caller != 0) {
      charge(callers[frame_at(profile, caller).function], calls.innermost);
    }
    if (calls.callee != 0) charge(callees[frame_at(profile, calls.callee).function], calls.callee);
    if (const Frame& frame = frame_at(profile, calls.innermost); frame.line != 0) {
      charge(lines[{frame.file, frame.line}], calls.innermost);
    }
  }
  const auto function_name = [&](StringId name) { return profile.text(name); };
  const auto line_name = [&](const auto& line) { return fmt::format("{}:{}", profile.text(line.first), line.second); };
  return {named(callers, function_name), named(callees, function_name), named(lines, line_name)};
}

}  // namespace whyslow::top
