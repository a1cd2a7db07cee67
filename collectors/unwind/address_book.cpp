#include "collectors/unwind/address_book.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/profile/capture.h"
#include "collectors/symbols/names.h"
#include "support/files.h"

namespace whyslow::unwind {
namespace {

std::string name_of_unnamed_code(const Module* module) {
  if (module == nullptr) return "[unknown]";
  if (module->kind() == Module::Kind::generated) return "[generated code]";
  if (module->path().starts_with('[')) return module->path();
  return fmt::format("[{}]", fs::path(module->path()).filename().string());
}

// The lines and inlined calls of merged code are those of one function. They hold for all only in one template.
symbols::InlineChain true_of_all_functions(symbols::InlineChain chain) {
  if (chain.empty() || chain[0].merged_name.empty()) return chain;
  const std::string source = symbols::without_template_arguments(chain[0].function);
  const auto has_that_source = [&](const std::string& name) {
    return symbols::without_template_arguments(name) == source;
  };
  chain[0].function = chain[0].merged_name;
  if (std::ranges::all_of(symbols::functions_in(chain[0].function), has_that_source)) return chain;
  return {{.function = chain[0].function, .file = chain[0].file}};
}

// For merged code, where the call tells which function it is.
symbols::InlineChain as_called(symbols::InlineChain chain, const symbols::SourceFrame& called) {
  if (chain[0].function != called.function) chain[0] = called;
  chain[0].merged_name.clear();
  return chain;
}

}  // namespace

std::vector<FrameId> frames_for(Profile& profile, const Module* module, const symbols::InlineChain& chain) {
  const bool has_path = module != nullptr && module->kind() != Module::Kind::generated;
  const StringId path = has_path ? profile.intern(module->path()) : StringId::empty;
  std::vector<FrameId> frames;
  for (const symbols::SourceFrame& source : true_of_all_functions(chain)) {
    frames.push_back(profile.intern(Frame{.function = profile.intern(source.function),
                                          .file = profile.intern(source.file),
                                          .module = path,
                                          .line = source.line,
                                          .start_line = source.start_line,
                                          .inlined = !frames.empty()}));
  }
  // Unnamed kernel code already lies below a [kernel] frame.
  if (frames.empty() && (module == nullptr || module->kind() != Module::Kind::kernel)) {
    frames.push_back(profile.intern(Frame{.function = profile.intern(name_of_unnamed_code(module)), .module = path}));
  }
  return frames;
}

StackId push_marker(Profile& profile, StackId parent, std::string_view name, std::string_view module) {
  return profile.push(parent,
                      profile.intern(Frame{.function = profile.intern(name), .module = profile.intern(module)}));
}

StackId AddressBook::push(Profile& profile, StackId parent, std::span<const Location> innermost_first) {
  for (auto place = innermost_first.rbegin(); place != innermost_first.rend(); ++place) {
    const auto [entry, is_new] = entry_numbers_.try_emplace(std::pair(place->module, place->address), entries_.size());
    if (is_new) entries_.push_back(*place);
    parent = profile.push(parent, profile.intern(Frame{.line = entry->second}));
  }
  return parent;
}

StackId AddressBook::push(Profile& profile, const CallStack& stack) {
  return push(profile, stack.complete() ? StackId::root : push_marker(profile, StackId::root, kTruncatedFrame),
              stack.frames);
}

void AddressBook::read_symbols_ahead(const std::string& running_program) {
  if (reading_ahead_.valid() && reading_ahead_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  absl::flat_hash_map<Module*, std::vector<std::uint64_t>> addresses_by_module;
  for (; entries_read_ahead_ < entries_.size(); ++entries_read_ahead_) {
    const auto [module, address] = entries_[entries_read_ahead_];
    if (module != nullptr && (!module->may_be_overwritten() || module->path() == running_program))
      addresses_by_module[module].push_back(address);
  }
  if (addresses_by_module.empty()) return;
  std::vector<std::function<void()>> jobs;
  jobs.reserve(addresses_by_module.size());
  for (auto& [module, addresses] : addresses_by_module) jobs.push_back(module->preparation_for(std::move(addresses)));
  reading_ahead_ = std::async([jobs = std::move(jobs)] {
    for (const auto& job : jobs) job();
  });
}

void AddressBook::resolve_new_entries() {
  if (reading_ahead_.valid()) reading_ahead_.wait();
  absl::flat_hash_map<Module*, std::vector<size_t>> entries_by_module;
  for (size_t entry = chains_.size(); entry < entries_.size(); ++entry) {
    if (entries_[entry].module != nullptr) entries_by_module[entries_[entry].module].push_back(entry);
  }
  chains_.resize(entries_.size());
  for (const auto& [module, entries] : entries_by_module) {
    std::vector<std::uint64_t> addresses;
    addresses.reserve(entries.size());
    for (const size_t entry : entries) addresses.push_back(entries_[entry].address);
    std::vector<symbols::InlineChain> chains = module->resolve(addresses);
    for (size_t at = 0; at < entries.size(); ++at) chains_[entries[at]] = std::move(chains[at]);
    if (std::string shortfall = module->shortfall(); !shortfall.empty()) shortfalls_.insert(std::move(shortfall));
  }
}

AddressBook::Named AddressBook::name(const Profile& with_addresses) {
  resolve_new_entries();
  const Profile& source = with_addresses;
  Named named{
      Profile(source.types(), source.default_type()), std::vector<StackId>(source.stack_count()), {}, shortfalls_};
  Profile& profile = named.profile;

  std::vector<std::vector<FrameId>> expansions;
  for (size_t id = 0; id < source.frame_count(); ++id) {
    const Frame& frame = source.frame(static_cast<FrameId>(id));
    expansions.push_back(frame.function == StringId::empty
                             ? frames_for(profile, entries_[frame.line].module, chains_[frame.line])
                             : std::vector{profile.import(source, frame)});
  }
  // What a call's machine code and debug information say of the frames below it.
  struct Call {
    std::vector<FrameId> tail_callers;  // Those that tail calls removed.
    symbols::InlineChain callee;        // The function that was called, where the next frame is in merged code.
    bool is_recursive = false;
  };
  absl::flat_hash_map<std::pair<FrameId, StringId>, Call> calls;
  const Call unknown_call;
  const auto call_from = [&](FrameId caller, std::optional<FrameId> next) -> const Call& {
    if (source.frame(caller).function != StringId::empty) return unknown_call;
    const auto [module, address] = entries_[source.frame(caller).line];
    if (module == nullptr || module->kind() != Module::Kind::file) return unknown_call;
    const auto function_of = [&](FrameId frame) {
      const symbols::InlineChain& chain = chains_[source.frame(frame).line];
      return chain.empty() ? profile.function(expansions[index(frame)].front()) : std::string_view(chain[0].function);
    };
    const bool stays =
        next && source.frame(*next).function == StringId::empty && entries_[source.frame(*next).line].module == module;
    const std::string_view reached = stays ? function_of(*next) : "";
    const auto [known, is_new] = calls.try_emplace(std::pair(caller, profile.intern(reached)));
    Call& call = known->second;
    if (!is_new) return call;
    for (const symbols::InlineChain& chain : module->left_by_tail_calls(address, reached))
      std::ranges::copy(frames_for(profile, module, chain), std::back_inserter(call.tail_callers));
    call.is_recursive = reached == function_of(caller);
    if (stays) call.callee = module->merged_callee(address, reached);
    return call;
  };
  const auto push_all = [&](StackId stack, std::span<const FrameId> frames) {
    for (const FrameId frame : frames) stack = profile.push(stack, frame);
    return stack;
  };
  // The nodes that are in merged code, with the function that was called.
  absl::flat_hash_map<StackId, symbols::SourceFrame> called;
  for (size_t id = 1; id < source.stack_count(); ++id) {
    const StackNode& node = source.node(static_cast<StackId>(id));
    const Call& call =
        node.parent == StackId::root ? unknown_call : call_from(source.node(node.parent).frame, node.frame);
    const StackId stack = push_all(named.stacks[index(node.parent)], call.tail_callers);
    // Merged code that calls itself does so under the one name that it has.
    const bool calls_itself = call.is_recursive && called.contains(node.parent);
    if (!calls_itself && (call.is_recursive || call.callee.empty())) {
      named.stacks[id] = push_all(stack, expansions[index(node.frame)]);
      continue;
    }
    const symbols::SourceFrame callee = calls_itself ? called.at(node.parent) : call.callee[0];
    called[static_cast<StackId>(id)] = callee;
    const std::uint32_t entry = source.frame(node.frame).line;
    named.stacks[id] = push_all(stack, frames_for(profile, entries_[entry].module, as_called(chains_[entry], callee)));
  }
  // A stack ends in a call where the agent took it, in malloc for one.
  std::vector<bool> is_sampled(source.stack_count());
  for (const Sample& sample : source.samples()) is_sampled[index(sample.stack)] = true;
  for (size_t id = 1; id < source.stack_count(); ++id) {
    if (!is_sampled[id]) continue;
    named.stacks[id] =
        push_all(named.stacks[id], call_from(source.node(static_cast<StackId>(id)).frame, std::nullopt).tail_callers);
  }
  for (size_t id = 0; id < source.labels_count(); ++id) {
    named.labels.push_back(profile.import(source, static_cast<LabelsId>(id)));
  }
  for (size_t at = 0; at < source.samples().size(); ++at) profile.add(named(source.samples()[at]), source.values(at));
  return named;
}

}  // namespace whyslow::unwind
