#include "workflows/build/slot.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/environment.h"
#include "support/failure.h"
#include "support/folder_lock.h"
#include "support/install_paths.h"
#include "support/text.h"
#include "workflows/build/object_cache.h"
#include "workflows/build/relocation.h"

namespace whyslow::revisions {
namespace {

constexpr double kDefaultCacheBytes = 10e9;
// Objects are about half of a build, and most are shared by all builds.
constexpr double kShareOfObjects = 0.25;

double cache_limit_bytes() {
  const std::string text = environment_value("WHYSLOW_CACHE_GB");
  if (text.empty()) return kDefaultCacheBytes;
  const auto gigabytes = parse_number<double>(text);
  if (!gigabytes || !(*gigabytes >= 0)) throw Failure("WHYSLOW_CACHE_GB must be a number, such as 2.5, or 0 for none.");
  return *gigabytes * 1e9;
}

struct CachedBuild {
  fs::path folder;
  std::optional<Label> label;
  double bytes = 0;
  fs::file_time_type used;
};

CachedBuild inspect_slot(const fs::path& folder) {
  std::error_code absent;
  CachedBuild build{.folder = folder, .used = fs::last_write_time(folder / "label", absent)};
  const std::string text = try_read_file(folder / "label").value_or("");
  if (const auto fields = split(text); fields.size() == 5) {
    build.label = Label{std::string(fields[0]), std::string(fields[1]), std::string(fields[2]), fields[3] == "passing"};
    build.bytes = parse_number<double>(fields[4]).value_or(0);
  }
  return build;
}

std::vector<CachedBuild> newest_first(const fs::path& cache) {
  std::vector<CachedBuild> builds;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(cache, absent)) {
    if (entry.is_directory(absent)) builds.push_back(inspect_slot(entry));
  }
  std::ranges::sort(builds, std::greater(), &CachedBuild::used);
  return builds;
}

void remove_slot(const fs::path& folder) {
  unlink((folder / "label").c_str());
  remove_tree(folder);
}

std::shared_ptr<Slot> claim_built(const std::shared_ptr<CacheFolder>& cache, const Label& wanted) {
  const Descriptor cache_lock = lock_folder(cache->builds(), IfLocked::wait);
  cache->trim_builds();
  const std::vector<CachedBuild> builds = newest_first(cache->builds());
  for (const bool exact : {true, false}) {
    for (const auto& [folder, label, bytes, used] : builds) {
      if (!label || label->recipe != wanted.recipe) continue;
      const bool is_updatable = label->passing == wanted.passing && (wanted.passing || label->commit == wanted.commit);
      if (exact ? label->tree != wanted.tree : !is_updatable) continue;
      if (Descriptor lock = lock_folder(folder, IfLocked::give_up)) {
        return std::make_shared<Slot>(cache, folder, std::move(lock));
      }
    }
  }
  return nullptr;
}

}  // namespace

CacheFolder::CacheFolder() : limit_bytes_(cache_limit_bytes()) {
  if (const auto cache = limit_bytes_ > 0 ? cache_folder() : std::nullopt) path_ = fs::canonical(*cache);
  // Many makefiles fail below a path with spaces.
  if (path_.empty() || contains(path_.native(), " ")) {
    path_ = temporary_.emplace().path();
    limit_bytes_ = kDefaultCacheBytes;
  }
  fs::create_directories(builds());
  // In CI the cache may lie inside the checkout.
  if (!fs::exists(path_ / ".gitignore")) write_file(path_ / ".gitignore", "*\n");
}

CacheFolder::~CacheFolder() {
  if (has_grown_ && !temporary_) trim_objects(objects(), limit_bytes_ * kShareOfObjects);
}

void CacheFolder::trim_builds() const {
  double room = limit_bytes_ * (1 - kShareOfObjects);
  for (const CachedBuild& build : newest_first(builds())) {
    if (build.label && build.bytes <= room) {
      room -= build.bytes;
    } else if (const Descriptor lock = lock_folder(build.folder, IfLocked::give_up)) {
      remove_slot(build.folder);
    }
  }
}

std::shared_ptr<Slot> Slot::claim(const std::shared_ptr<CacheFolder>& cache, const Label& wanted) {
  auto built = claim_built(cache, wanted);
  return built ? built : create(cache);
}

std::shared_ptr<Slot> Slot::create(const std::shared_ptr<CacheFolder>& cache) {
  const Descriptor cache_lock = lock_folder(cache->builds(), IfLocked::wait);
  fs::path folder;
  for (unsigned number = 0;; ++number) {
    folder = cache->builds() / slot_name(number);
    if (mkdir(folder.c_str(), 0700) == 0) break;
    if (errno == EEXIST) continue;
    throw system_failure("create a folder in " + cache->builds().string(),
                         "WHYSLOW_CACHE_GB=0 builds in TMPDIR instead.");
  }
  cache->note_new_build();
  return std::make_shared<Slot>(cache, folder, lock_folder(folder, IfLocked::wait));
}

Slot::Slot(std::shared_ptr<CacheFolder> cache, fs::path folder, Descriptor lock)
    : record(read_record(folder / "record")),
      cache_(std::move(cache)),
      folder_(std::move(folder)),
      lock_(std::move(lock)) {
  CachedBuild build = inspect_slot(folder_);
  label_ = std::move(build.label);
  bytes_ = build.bytes;
}

Slot::~Slot() {
  try {
    label_ ? void(remove_strays()) : remove_slot(folder_);
    const Descriptor cache_lock = lock_folder(cache_->builds(), IfLocked::wait);
    lock_ = Descriptor();
    cache_->trim_builds();
  } catch (const std::exception&) {
    return;  // The next run trims the cache.
  }
}

Stamps Slot::remove_strays() const {
  Stamps present = stamps_below(root());
  absl::erase_if(present, [&](const auto& file) {
    const bool is_stray = !record.files.contains(file.first);
    if (is_stray) remove_tree(root() / file.first);
    return is_stray;
  });
  return present;
}

void Slot::remove_label() {
  label_.reset();
  fs::remove(folder_ / "label");
}

void Slot::set_label(const Label& label, bool is_reused) {
  if (!is_reused) {
    write_record(folder_ / "record", record);
    bytes_ = bytes_below(folder_);
    cache_->note_new_build();
  }
  write_file(folder_ / "label", fmt::format("{} {} {} {} {:.0f}\n", label.recipe, label.tree, label.commit,
                                            label.passing ? "passing" : "lasting", bytes_));
  label_ = label;
}

}  // namespace whyslow::revisions
