#include "workflows/diagnose/explain/user_calls.h"

#include <algorithm>

#include "collectors/profile/capture.h"
#include "collectors/profile/jvm_marks.h"
#include "collectors/profile/ownership.h"
#include "workflows/diagnose/explain/plain_name.h"

namespace whyslow::explain {
namespace {

// An allocator that is linked into the program says how a cost is spent, and not by whom.
std::vector<bool> blamable_frames(const Profile& profile) {
  std::vector<bool> is_user = user_frames(profile);
  for (size_t id = 0; id < is_user.size(); ++id) {
    const Frame& frame = profile.frame(FrameId(id));
    if (is_user[id] && frame.file == StringId::empty)
      is_user[id] = activity_of_function(profile.text(frame.function)) == Activity::computing;
    if (profile.text(frame.function) == kVirtualThreadFrame) is_user[id] = true;
  }
  return is_user;
}

}  // namespace

CallTree::CallTree(std::map<std::string, std::string> renames, const std::map<std::string, std::string>& shared_names)
    : renames_(std::move(renames)), functions_{{.name = "[outside the program's code]", .seen = {true, true}}} {
  for (const auto& [name, shared] : shared_names) {
    const FunctionId id = function_named(shared);
    function_ids_[name] = id;
    functions_[index(id)].is_merged = true;
  }
}

FunctionId CallTree::function_named(const std::string& plain) {
  const auto [entry, is_new] = function_ids_.try_emplace(plain, static_cast<FunctionId>(functions_.size()));
  if (is_new) functions_.push_back({.name = plain});
  return entry->second;
}

FunctionId CallTree::identify(const Profile& profile, const Frame& frame, size_t side, FunctionId known) {
  if (known == FunctionId::none) {
    const std::string name = plain_name(profile.text(frame.function));
    const auto renamed = side == kBase ? renames_.find(name) : renames_.end();
    known = function_named(renamed == renames_.end() ? name : renamed->second);
  }
  Function& function = functions_[index(known)];
  const std::string_view file = profile.text(frame.file);
  if (!file.empty() && std::ranges::find(function.files, file) == function.files.end())
    function.files.emplace_back(file);
  // The head is placed first, and a lambda starts below the function that it is named after.
  const int line = static_cast<int>(frame.start_line);
  const bool place_is_open = side == kHead || !function.seen[kHead];
  if (place_is_open && line > 0 && !file.empty() && file == function.files.front()) {
    function.line = function.line == 0 ? line : std::min(function.line, line);
  }
  if (function.module.empty()) function.module = profile.text(frame.module);
  function.inlined |= frame.inlined;
  function.seen[side] = true;
  return known;
}

const Placement& CallTree::place(const Profile& profile, size_t side) {
  Placement& placed = placements_[{&profile, side}];
  if (placed.profile != nullptr) return placed;
  placed.profile = &profile;

  const std::vector<bool> is_user = blamable_frames(profile);
  std::vector<FunctionId> function_of_name(profile.string_count());
  for (size_t id = 0; id < profile.frame_count(); ++id) {
    const Frame& frame = profile.frame(static_cast<FrameId>(id));
    FunctionId& known = function_of_name[index(frame.function)];
    if (is_user[id]) known = identify(profile, frame, side, known);
    placed.function_of_frame.push_back(is_user[id] ? known : FunctionId::none);
  }
  place_stacks(placed);
  return placed;
}

void CallTree::place_stacks(Placement& placed) {
  const Profile& profile = *placed.profile;
  std::vector<std::optional<Activity>> activity_of_name(profile.string_count());
  std::vector<Activity> activity_of_frame;
  std::vector<bool> is_own_mark;  // By frame.
  for (size_t id = 0; id < profile.frame_count(); ++id) {
    const StringId name = profile.frame(static_cast<FrameId>(id)).function;
    std::optional<Activity>& known = activity_of_name[index(name)];
    if (!known) known = activity_of_function(profile.text(name));
    activity_of_frame.push_back(*known);
    is_own_mark.push_back(profile.text(name).starts_with("whyslow_"));
  }
  std::vector<NodeId> node_of_stack(profile.stack_count());
  std::vector<Activity> activity_of_stack(profile.stack_count());
  placed.is_on_main_thread.resize(profile.stack_count());
  placed.is_left_out.resize(profile.stack_count());
  for (size_t id = 1; id < profile.stack_count(); ++id) {
    const auto [parent, frame] = profile.node(static_cast<StackId>(id));
    const FunctionId function = placed.function_of_frame[index(frame)];
    const NodeId above = node_of_stack[index(parent)];
    const FunctionId caller = node(above).function;
    const bool is_call = function != FunctionId::none && function != caller &&
                         !(profile.frame(frame).inlined && functions_[index(caller)].is_merged);
    node_of_stack[id] = is_call ? nodes_.find_or_add(above, function) : above;
    if (placed.is_left_out[index(parent)] || is_own_mark[index(frame)] ||
        (parent == StackId::root && profile.function(frame) == kUnsampledFrame))
      placed.is_left_out[id] = true;
    // A lambda in main shares its name, and may be where another thread starts.
    const bool is_outermost = above == NodeId::root && function != FunctionId::none;
    placed.is_on_main_thread[id] = is_outermost ? is_entry(function) && profile.function(frame).ends_with("main")
                                                : placed.is_on_main_thread[index(parent)];

    Activity inherited = activity_of_stack[index(parent)];
    if (function != FunctionId::none && inherited != Activity::allocating) inherited = Activity::computing;
    const bool from_user_code =
        parent != StackId::root && placed.function_of_frame[index(profile.node(parent).frame)] != FunctionId::none;
    activity_of_stack[id] = activity_below(inherited, activity_of_frame[index(frame)], from_user_code);
  }
  for (const Sample& sample : profile.samples()) {
    placed.node_of_sample.push_back(node_of_stack[index(sample.stack)]);
    placed.activity_of_sample.push_back(activity_of_stack[index(sample.stack)]);
  }
}

bool CallTree::is_entry(FunctionId id) const {
  const std::string& name = function(id).name;
  return id == FunctionId::none || name == "main" || name.ends_with(".main") || name.ends_with("::main");
}

std::vector<FunctionId> CallTree::path_to(NodeId id) const {
  std::vector<FunctionId> path;
  for (; id != NodeId::root; id = node(id).parent) path.push_back(node(id).function);
  std::ranges::reverse(path);
  return path;
}

}  // namespace whyslow::explain
