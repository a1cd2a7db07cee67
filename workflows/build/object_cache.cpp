#include "workflows/build/object_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/text.h"
#include "workflows/build/build_environment.h"
#include "workflows/build/fields.h"
#include "workflows/build/relocation.h"

namespace whyslow::revisions {
namespace {

// Files are held in memory whole. A larger input counts by its stamp, and a larger output is not kept.
constexpr std::uintmax_t kLargestHeldBytes = 128 << 20;
// Versions of one command's output that are tried, newest first: enough for a base, a head and a bisection between.
constexpr size_t kMostVersions = 16;
// Two writes within one tick of the kernel's clock, at most 10 ms, may leave the same stamp.
constexpr std::chrono::milliseconds kClockTick{20};

std::vector<fs::path> newest_entries_first(const std::vector<fs::path>& folders) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  std::error_code gone;
  for (const fs::path& folder : folders) {
    for (const auto& file : fs::directory_iterator(folder, gone)) dated.emplace_back(file.last_write_time(gone), file);
  }
  std::ranges::sort(dated, std::greater());
  std::vector<fs::path> files;
  files.reserve(dated.size());
  for (auto& [used, file] : dated) files.push_back(std::move(file));
  return files;
}

// Those that occur in the input or in another option. A file that is too large to search may hold any.
std::vector<std::string> macros_in_use(std::vector<std::string> unseen, const Compilation& compilation,
                                       const std::vector<Access>& inputs) {
  std::vector<std::string> used;
  const auto look_in = [&](std::optional<std::string_view> text) {
    std::erase_if(unseen, [&](const std::string& macro) {
      const bool is_used = !text || (*text != macro && contains(*text, macro_name(macro)));
      if (is_used) used.push_back(macro);
      return is_used;
    });
  };
  for (const std::string& word : compilation.arguments) look_in(word);
  for (const Access& input : inputs) {
    if (unseen.empty() || input.kind != kRead || !fs::is_regular_file(input.path)) continue;
    look_in(fs::file_size(input.path) <= kLargestHeldBytes ? try_read_file(input.path) : std::nullopt);
  }
  return used;
}

}  // namespace

// Paths and bytes are as in the slot where it was compiled.
struct ObjectCache::Entry {
  struct Output {
    std::string path;
    std::string bytes;
  };

  std::string origin;
  Mobility mobility = Mobility::free;
  std::vector<std::string> macros;  // The revision's macros that the sources mention.
  std::vector<Access> inputs;
  std::vector<std::string> states;  // One for each input.
  std::string warnings;
  std::vector<Output> outputs;

  std::string encode() const {
    FieldWriter fields;
    fields.add(origin);
    fields.add_number(static_cast<int>(mobility));
    fields.add_list(macros);
    fields.add_list(states);
    for (const Access& input : inputs) {
      fields.add_number(input.kind);
      fields.add(input.path);
    }
    fields.add(warnings);
    for (const Output& output : outputs) {
      fields.add(output.path);
      fields.add(output.bytes);
    }
    return std::move(fields).finish();
  }

  // As it would be in the slot `name`. A damaged one has no outputs.
  static Entry decode(std::string_view bytes, const std::string& name) {
    FieldReader fields(bytes);
    Entry entry{std::string(fields.next()), Mobility(fields.number()), fields.list<std::vector<std::string>>()};
    if (entry.origin.size() != name.size()) return {};
    const auto next_moved = [&] {
      std::string field(fields.next());
      replace_slot_name(field, entry.origin, name);
      return field;
    };
    entry.states = fields.list<std::vector<std::string>>();
    entry.inputs.reserve(entry.states.size());
    while (entry.inputs.size() < entry.states.size()) {
      entry.inputs.push_back({AccessKind(fields.number()), next_moved()});
    }
    entry.warnings = next_moved();
    while (!fields.at_end()) entry.outputs.push_back({next_moved(), next_moved()});
    return entry;
  }
};

ObjectCache::ObjectCache(ObjectCacheUse use, const fs::path& slot_folder)
    : use_(std::move(use)), slot_folder_(slot_folder / ""), slot_name_(slot_folder.filename()) {}

std::string ObjectCache::digest_of(std::string bytes) const {
  bytes = without_slot_name(std::move(bytes), slot_name_);
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path ObjectCache::folder_for(const Compilation& compilation, const std::vector<std::string>& macros) const {
  return use_.folder / digest_of(compilation.describe(macros));
}

ObjectCache::Content ObjectCache::content_of(const std::string& path) {
  const Stamp stamp = stamp_of(path);
  if (const auto known = contents_.find(stamp); known != contents_.end()) return known->second;
  const bool is_settled = !changed_since(path, std::chrono::system_clock::now() - kClockTick);
  Content content{digits_of(stamp), true};
  std::error_code not_a_file;
  if (fs::is_directory(path, not_a_file)) {
    std::set<std::string> names;
    for (const auto& file : fs::directory_iterator(path)) names.insert(file.path().filename());
    std::string listing;
    for (const std::string& name : names) listing += name + '/';
    content.digest = digest_of(listing);
  } else if (fs::file_size(path, not_a_file) <= kLargestHeldBytes) {
    std::string bytes = read_file(path);
    content.names_slot = contains(bytes, slot_name_);
    content.digest = digest_of(std::move(bytes));
  }
  if (is_settled) contents_[stamp] = content;
  return content;
}

std::string ObjectCache::state_of(const Access& input) {
  if (input.kind == kMissed || input.kind == kFound) return access(input.path.c_str(), F_OK) == 0 ? "found" : "";
  return is_in_slot(input.path) ? content_of(input.path).digest : digits_of(stamp_of(input.path));
}

bool ObjectCache::is_in_state(const Access& input, const std::string& state) {
  if (!use_.remembers_outside || is_in_slot(input.path)) return state_of(input) == state;
  const auto [known, is_new] = outside_states_[input.kind].try_emplace(input.path);
  if (is_new) known->second = state_of(input);
  return known->second == state;
}

bool ObjectCache::has_outdated_memory(const Trace::Paths& written) {
  std::set<fs::path> written_outside;
  for (const auto& [path, jobs] : written) {
    if (!is_in_slot(path)) written_outside.insert(fs::path(path).lexically_normal());
  }
  for (const auto& [kind, states] : outside_states_) {
    for (const auto& [path, state] : states) {
      if (state_of({kind, path}) != state) return true;
      // Absent at first and at last, but not in between.
      if (state.empty() && written_outside.contains(fs::path(path).lexically_normal())) return true;
    }
  }
  return false;
}

bool ObjectCache::fits(const Entry& entry, const std::vector<std::string>& macros) {
  if (entry.outputs.empty() || (entry.mobility == Mobility::bound && entry.origin != slot_name_)) return false;
  const auto is_defined = [&](const std::string& macro) { return std::ranges::count(macros, macro) > 0; };
  return std::ranges::all_of(entry.macros, is_defined) &&
         std::ranges::equal(entry.inputs, entry.states,
                            [&](const Access& input, const std::string& state) { return is_in_state(input, state); });
}

std::optional<ObjectCache::Restored> ObjectCache::restore(const Compilation& compilation) try {
  if (!compilation.is_cacheable()) return std::nullopt;
  const std::vector<std::string> macros = compilation.revision_macros(use_.revision_names);
  const std::vector<fs::path> files = newest_entries_first({folder_for(compilation, macros)});
  for (const fs::path& file : std::span(files).first(std::min(files.size(), kMostVersions))) {
    Entry entry = Entry::decode(try_read_file(file).value_or(""), slot_name_);
    if (!fits(entry, macros)) continue;
    for (const Entry::Output& output : entry.outputs) {
      // A compiler replaces its output, and fails where the folder is missing.
      unlink(output.path.c_str());
      const Descriptor written(open(output.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      write_all(written.get(), output.bytes, output.path);
    }
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
    if (entry.mobility == Mobility::coded && entry.origin != slot_name_) lenders_.insert(entry.origin);
    return Restored{std::move(entry.inputs), std::move(entry.warnings)};
  }
  return std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<ObjectCache::Entry> ObjectCache::entry_for(const Compilation& compilation,
                                                         std::chrono::system_clock::time_point started,
                                                         const std::vector<Access>& accesses) {
  std::set<std::string> written;
  absl::flat_hash_set<std::pair<AccessKind, std::string>> seen;
  Entry entry{.origin = slot_name_};
  const std::vector<std::string> harmless = compilation.harmless_paths();
  for (const auto& [kind, path] : accesses) {
    if (std::ranges::count(harmless, path) > 0) continue;
    if (kind == kUntraced || kind == kDownloaded || kind == kWildcard) return std::nullopt;
    if (path == "/dev/stdin" || (is_volatile(path) && contains(path, "/fd/"))) return std::nullopt;
    if (kind == kWrote) written.insert(path);
    if (!written.contains(path) && seen.emplace(kind, path).second) entry.inputs.push_back({kind, path});
  }
  // Temporary files are neither input nor output.
  const auto is_gone = [](const std::string& path) { return stamp_of(path) == Stamp::absent; };
  std::erase_if(entry.inputs, [&](const Access& input) {
    if (input.kind == kMissed) return written.contains(input.path);
    return is_gone(input.path) || (input.kind == kFound && written.contains(input.path));
  });
  std::erase_if(written, is_gone);
  for (const Access& input : entry.inputs) {
    if (input.kind == kRan && is_untraceable(input.path)) return std::nullopt;
    const bool is_read = input.kind != kMissed && input.kind != kFound;
    if (is_read && !is_volatile(input.path) && changed_since(input.path, started)) return std::nullopt;
  }
  std::erase_if(entry.inputs, [](const Access& input) { return is_volatile(input.path); });
  // Those that are likeliest to differ come first.
  std::stable_partition(entry.inputs.begin(), entry.inputs.end(),
                        [&](const Access& input) { return is_in_slot(input.path); });
  for (const Access& input : entry.inputs) entry.states.push_back(input.kind == kMissed ? "" : state_of(input));
  entry.macros = macros_in_use(compilation.revision_macros(use_.revision_names), compilation, entry.inputs);
  for (const std::string& path : written) entry.outputs.push_back({path});
  return entry;
}

void ObjectCache::store(const Compilation& compilation, std::chrono::system_clock::time_point started,
                        const std::vector<Access>& accesses, const std::string& warnings) try {
  std::optional<Entry> entry = compilation.is_cacheable() ? entry_for(compilation, started, accesses) : std::nullopt;
  if (!entry || entry->outputs.empty()) return;
  const fs::path folder = folder_for(compilation, compilation.revision_macros(use_.revision_names));
  const auto names_slot = [&](const std::string& text) { return contains(text, slot_name_); };
  bool is_told_of_slot = std::ranges::any_of(compilation.arguments, names_slot);
  std::string identity = fmt::format("{} {}", folder.string(), fmt::join(entry->macros, " "));
  for (size_t index = 0; index < entry->inputs.size(); ++index) {
    const Access& input = entry->inputs[index];
    if (input.kind != kMissed) identity += input.path + entry->states[index];
    is_told_of_slot |= input.kind == kRead && is_in_slot(input.path) && content_of(input.path).names_slot;
  }
  for (Entry::Output& output : entry->outputs) {
    if (!is_in_slot(output.path)) return;
    if (is_precompiled_header(output.path)) {
      // A dump of the compiler's memory, which differs each time. Its users know it by what it was made from.
      contents_[stamp_of(output.path)] = {digest_of(identity), true};
      return;
    }
    if (fs::file_size(output.path) > kLargestHeldBytes) return;
    output.bytes = read_file(output.path);
    entry->mobility = std::max(entry->mobility, mobility_of(output.bytes, slot_name_));
  }
  // Otherwise only its debug information can hold the name, where it is whole again after linking.
  if (entry->mobility == Mobility::coded && is_told_of_slot) entry->mobility = Mobility::bound;
  entry->warnings = warnings;
  const std::string owner = entry->mobility == Mobility::bound ? slot_name_ : "";
  if (use_.stores) write_file(folder / (digest_of(identity) + owner), entry->encode());
} catch (const std::exception&) {
  return;
}

std::string ObjectCache::digest_of_inputs(const Compilation& compilation, std::string preprocessed,
                                          const std::vector<Access>& accesses) {
  // The slot's name is masked in every digest but this one, since a launcher moves no object between copies.
  std::string facts =
      std::move(preprocessed) + describe_processor() + compilation.folder + '\0' + fingerprint(slot_folder_);
  for (const std::string& word : compilation.arguments) facts.append(word) += '\0';
  for (const auto& [kind, path] : accesses) {
    // The preprocessor drops columns and comments. Content, unlike a stamp, is the same on the next machine.
    if (kind == kRan || (kind == kRead && is_in_slot(path))) facts += content_of(path).digest;
  }
  return digest_of(std::move(facts));
}

void trim_objects(const fs::path& folder, double most_bytes) {
  std::error_code gone;
  const std::vector<fs::path> commands(fs::directory_iterator(folder, gone), {});
  for (const fs::path& file : newest_entries_first(commands)) {
    if (const auto bytes = fs::file_size(file, gone); !gone) most_bytes -= bytes;
    if (most_bytes >= 0) continue;
    fs::remove(file, gone);
    rmdir(file.parent_path().c_str());
  }
}

}  // namespace whyslow::revisions
