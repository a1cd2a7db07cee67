#include "workflows/build/changes/profiled_code.h"

#include <absl/container/flat_hash_set.h>

#include <map>
#include <tuple>

#include "collectors/profile/languages.h"
#include "collectors/profile/ownership.h"
#include "support/text.h"

namespace whyslow::changes {
namespace {

bool is_java_frame(const Profile& profile, const Frame& frame) {
  const std::string_view file = profile.text(frame.file);
  const std::string_view name = profile.text(frame.function);
  if (!file.empty()) return file.ends_with(".java");
  return !profile.text(frame.module).starts_with('/') && contains(name, ".") && !contains(name, "::");
}

class CodeGatherer {
 public:
  explicit CodeGatherer(fs::path root) : root_(std::move(root)) {}

  void add(const Profile& profile) {
    std::vector<ProfiledFunction*> functions(profile.frame_count());
    for (std::size_t id = 0; id < functions.size(); ++id)
      functions[id] = add_frame(profile, profile.frame(FrameId(id)));
    std::vector<StringId> hosts(profile.stack_count());
    absl::flat_hash_set<std::pair<const ProfiledFunction*, StringId>> seen;
    for (std::size_t id = 1; id < hosts.size(); ++id) {
      const StackNode& node = profile.node(StackId(id));
      const Frame& frame = profile.frame(node.frame);
      hosts[id] = frame.inlined ? hosts[index(node.parent)] : frame.function;
      ProfiledFunction* function = functions[index(node.frame)];
      if (function != nullptr && frame.inlined && seen.emplace(function, hosts[id]).second) {
        function->hosts.emplace(profile.text(hosts[id]));
      }
    }
  }

  ProfiledCode finish() {
    for (auto& [key, function] : functions_) code_.functions.push_back(std::move(function));
    return std::move(code_);
  }

 private:
  std::string_view relative(std::string_view path) const {
    return is_inside(path, root_) ? path.substr(root_.native().size() + 1) : path;
  }

  // The path as it is reported, unless the file is not in the side's sources.
  std::optional<std::string> users_file(std::string_view file) const {
    if (file.empty() || root_.empty() || is_inside(file, root_)) return std::string(relative(file));
    // A build may have mapped its folder to ".".
    std::error_code ignored;
    const bool is_relative = !file.starts_with('/') && !file.starts_with("..");
    return is_relative && fs::exists(root_ / file, ignored) ? std::optional<std::string>(file) : std::nullopt;
  }

  ProfiledFunction* add_frame(const Profile& profile, const Frame& frame) {
    const std::string_view name = profile.text(frame.function);
    const std::string_view module = profile.text(frame.module);
    const bool is_java = is_java_frame(profile, frame);
    const bool is_native = !is_java && !languages::is_script(module);
    if (name.ends_with("@plt") || (is_native && !module.starts_with('/')) || (is_java && root_.empty()) ||
        owner_of(name, relative(profile.text(frame.file)), relative(module)) != Owner::user)
      return nullptr;
    if (is_native) code_.binaries.emplace(module);
    const auto file = users_file(profile.text(frame.file));
    if (!file || (is_java && file->empty())) return nullptr;
    const auto [known, is_new] = functions_.try_emplace({*file, frame.start_line, std::string(name)});
    if (is_new) known->second = {std::string(name), *file, std::string(module), static_cast<int>(frame.start_line)};
    if (frame.line != 0) known->second.lines.insert(frame.line);
    return &known->second;
  }

  fs::path root_;
  ProfiledCode code_;
  std::map<std::tuple<std::string, std::uint32_t, std::string>, ProfiledFunction> functions_;
};

}  // namespace

ProfiledCode profiled_code(const std::vector<const Profile*>& profiles, const fs::path& root) {
  CodeGatherer gatherer(root);
  for (const Profile* profile : profiles) gatherer.add(*profile);
  return gatherer.finish();
}

}  // namespace whyslow::changes
