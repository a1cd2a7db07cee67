#include "workflows/revisions/slot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/failure.h"
#include "support/folder_lock.h"
#include "support/own_files.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "workflows/revisions/build_record.h"
#include "workflows/revisions/stamps.h"

namespace whyslow::revisions {
namespace {

double cache_limit_bytes() {
  constexpr double kDefaultGigabytes = 10;
  const char* text = std::getenv("WHYSLOW_CACHE_GB");
  const auto gigabytes = text != nullptr && *text != 0 ? parse_number<double>(text) : kDefaultGigabytes;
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
  if (const auto fields = split(text); fields.size() == 4) {
    build.label = Label{std::string(fields[0]), std::string(fields[1]), fields[2] == "passing"};
    build.bytes = parse_number<double>(fields[3]).value_or(0);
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

// Needs the cache's lock. A free slot without a label was left by a whyslow that was killed.
void trim_cache(const fs::path& cache) {
  double room = cache_limit_bytes();
  for (const CachedBuild& build : newest_first(cache)) {
    if (build.label && build.bytes <= room) {
      room -= build.bytes;
    } else if (const Descriptor lock = lock_folder(build.folder, IfLocked::give_up)) {
      remove_slot(build.folder);
    }
  }
}

std::shared_ptr<Slot> claim_built(const fs::path& cache, const Label& wanted) {
  const std::vector<CachedBuild> builds = newest_first(cache);
  for (const bool exact : {true, false}) {
    for (const CachedBuild& build : builds) {
      if (!build.label || build.label->recipe != wanted.recipe) continue;
      if (exact ? build.label->tree != wanted.tree : !(wanted.passing && build.label->passing)) continue;
      if (Descriptor lock = lock_folder(build.folder, IfLocked::give_up))
        return std::make_shared<Slot>(build.folder, std::move(lock));
    }
  }
  return nullptr;
}

std::optional<fs::path> builds_folder() {
  const auto cache = cache_limit_bytes() > 0 ? cache_folder() : std::nullopt;
  if (!cache) return std::nullopt;
  const fs::path folder = fs::canonical(*cache) / "builds";
  // Many makefiles fail below a path with spaces.
  if (contains(folder.native(), " ")) return std::nullopt;
  // In CI the cache may lie inside the checkout.
  if (!fs::exists(folder / ".gitignore")) write_file(folder / ".gitignore", "*\n");
  return folder;
}

}  // namespace

std::shared_ptr<Slot> Slot::claim(const Label& wanted) {
  const auto cache = builds_folder();
  const Descriptor cache_lock = cache ? lock_folder(*cache, IfLocked::wait) : Descriptor();
  if (!cache || !cache_lock) return std::make_shared<Slot>(TemporaryFolder());
  trim_cache(*cache);
  if (auto built = claim_built(*cache, wanted)) return built;
  std::string folder = *cache / "XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw system_failure("create a folder in " + cache->string(), "WHYSLOW_CACHE_GB=0 builds in TMPDIR instead.");
  }
  return std::make_shared<Slot>(folder, lock_folder(folder, IfLocked::wait));
}

Slot::Slot(TemporaryFolder uncached) : uncached_(std::move(uncached)), folder_(uncached_->path()) {}

Slot::~Slot() {
  if (uncached_) return;
  try {
    if (!label() || !restore(root(), read_record(record_file()))) remove_slot(folder_);
    const Descriptor cache_lock = lock_folder(folder_.parent_path(), IfLocked::wait);
    lock_ = Descriptor();
    trim_cache(folder_.parent_path());
  } catch (const std::exception&) {
    return;  // The next run trims the cache.
  }
}

std::optional<Label> Slot::label() const { return inspect_slot(folder_).label; }

void Slot::set_label(const Label& label) const {
  write_file(folder_ / "label", fmt::format("{} {} {} {}\n", label.recipe, label.tree,
                                            label.passing ? "passing" : "lasting", bytes_below(folder_)));
}

void Slot::remove_label() const { fs::remove(folder_ / "label"); }

}  // namespace whyslow::revisions
