#include "workflows/store/run_folder/writer.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "support/descriptor.h"
#include "support/failure.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "workflows/store/run_folder/manifest.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

constexpr const char* kPrevious = "previous-run";
constexpr const char* kGitIgnore = ".gitignore";
constexpr std::string_view kIgnoreEverything = "# Written by whyslow.\n*\n";
constexpr std::string_view kOtherFolder = "Choose another folder with -o.";

// The kernel drops the lock when whyslow ends, however it does.
Descriptor create_and_lock(const fs::path& folder) {
  if (folder.empty()) throw Failure("-o needs the name of a folder.");
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  errno = ignored.value();
  Descriptor lock(ignored ? -1 : open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || access(folder.c_str(), W_OK | X_OK) != 0) {
    throw system_failure("write to the output folder " + folder.string(), kOtherFolder);
  }
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Failure(fmt::format("another whyslow is writing to {}. Wait for it, or choose another folder with -o.",
                              folder.string()));
  }
  return lock;
}

// The names that are known before the run.
std::vector<fs::path> usual_files() {
  std::vector<fs::path> files{kResultFile, "summary.md", "report.html", "results.csv", "changes.json", "undo.patch"};
  for (const char* side : {"", "base/", "head/"}) {
    for (const ProfileKind kind : kProfileKinds) {
      for (const char* ending : {"svg", "diff.svg", "reversed.svg", "folded", "pb.gz", "timeline.json"}) {
        files.emplace_back(fmt::format("{}{}.{}", side, name_of(kind), ending));
      }
    }
  }
  return files;
}

bool is_good(const Result& result) { return result.error.empty() && std::ranges::none_of(result.cases, has_failed); }

bool holds_good_results(const fs::path& folder) {
  try {
    return is_good(read_result(folder));
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace

class RunFolderWriter::State {
 public:
  explicit State(const fs::path& given)
      : given_(given), is_new_(access(given.c_str(), F_OK) != 0), lock_(create_and_lock(given)), own_(root_) {
    require_free(usual_files());
    own_.remove(own_.under(kUnfinishedFolder));
    if (rmdir(staging().c_str()) != 0) require_free({kUnfinishedFolder});
    ignore_in_git({});
    own_.begin_filling(kUnfinishedFolder);
    fs::create_directories(staging() / "logs");
    // A copy of the working tree must not pick up this run, even where the user has a .gitignore in our place.
    write_file(staging() / kGitIgnore, kIgnoreEverything);
  }

  ~State() {
    try {
      if (!committed_) abandon();
    } catch (const std::exception& error) {
      progress::note(error.what());
    }
  }

  const fs::path& given() const { return given_; }
  fs::path staging() const { return root_ / kUnfinishedFolder; }
  fs::path staged(const fs::path& relative) const {
    if (!stays_inside(relative)) throw std::logic_error(relative.string() + " lies outside the run folder");
    return staging() / relative;
  }

  void commit(bool succeeded) {
    own_.end_filling();  // It reads every file, which is too long for a signal to wait.
    hold_interrupts();
    const absl::Cleanup release = release_interrupts;
    stop_staging();
    Manifest::Moves arrivals;
    std::vector<fs::path> places;
    for (const fs::path& file : own_.under(kUnfinishedFolder)) {
      places.push_back(file.lexically_relative(kUnfinishedFolder));
      arrivals.emplace_back(file, places.back());
    }
    require_free(places);
    ignore_in_git(places);
    retire_results();
    // result.json comes last: where it is present, the folder is whole.
    std::stable_partition(arrivals.begin(), arrivals.end(),
                          [](const auto& move) { return move.second != kResultFile; });
    own_.move(arrivals);
    committed_ = true;
    if (succeeded) own_.remove(own_.under(kPrevious));
  }

 private:
  void require_free(const std::vector<fs::path>& files) const {
    for (const fs::path& file : files) {
      const fs::path obstacle = own_.obstacle_to(file);
      if (obstacle.empty()) continue;
      throw Failure(
          fmt::format("{} is in the way: whyslow did not write it, or it was changed since. Move it, or "
                      "choose another folder with -o.",
                      (given_ / obstacle).string()));
    }
  }

  // A folder of whyslow's own ignores everything. In a shared one, such as ".", the user's files stay visible to git.
  void ignore_in_git(const std::vector<fs::path>& files) {
    if (!own_.obstacle_to(kGitIgnore).empty() || try_read_file(root_ / kGitIgnore) == kIgnoreEverything) return;
    if (fs::is_empty(root_)) return own_.write(kGitIgnore, kIgnoreEverything);
    std::string rules = fmt::format("# Written by whyslow.\n/{}\n/{}\n/{}/\n/{}/\n", kGitIgnore, Manifest::kListName,
                                    kUnfinishedFolder, kPrevious);
    for (const fs::path& file : files.empty() ? current_results() : files) rules += fmt::format("/{}\n", file.string());
    own_.write(kGitIgnore, rules);
  }

  std::vector<fs::path> current_results() const {
    std::vector<fs::path> files = own_.all();
    std::erase_if(files, [](const fs::path& file) {
      return file == kGitIgnore || is_inside(file, kUnfinishedFolder) || is_inside(file, kPrevious);
    });
    std::stable_partition(files.begin(), files.end(), [](const fs::path& file) { return file == kResultFile; });
    return files;
  }

  // Moves the results aside, unless those of a failed run would push out better ones.
  void retire_results() {
    const std::vector<fs::path> files = current_results();
    if (!is_run_folder(root_) || (is_run_folder(root_ / kPrevious) && !holds_good_results(root_))) {
      return own_.remove(files);
    }
    Manifest::Moves moves;
    for (const fs::path& file : files) {
      moves.emplace_back(file, kPrevious / file);
      require_free({moves.back().second});
    }
    own_.remove(own_.under(kPrevious));
    own_.move(moves);
  }

  void stop_staging() {
    own_.end_filling();
    const fs::path rules = fs::path(kUnfinishedFolder) / kGitIgnore;
    if (std::ranges::count(own_.all(), rules) > 0) own_.remove({rules});
  }

  void abandon() {
    stop_staging();
    if (!own_.under(kUnfinishedFolder).empty()) {
      own_.write(fs::path(kUnfinishedFolder) / kGitIgnore, kIgnoreEverything);
      progress::note(fmt::format("what this run collected is in {}", (given_ / kUnfinishedFolder).string()));
    } else if (own_.all() == std::vector<fs::path>{kGitIgnore}) {
      own_.remove({kGitIgnore});
      if (is_new_) rmdir(root_.c_str());
    }
  }

  fs::path given_;
  bool is_new_;
  Descriptor lock_;
  fs::path root_ = fs::canonical(given_);
  Manifest own_;
  bool committed_ = false;
};

RunFolderWriter::RunFolderWriter(const fs::path& folder) : state_(std::make_unique<State>(folder)) {}

RunFolderWriter::~RunFolderWriter() = default;

const fs::path& RunFolderWriter::folder() const { return state_->given(); }

fs::path RunFolderWriter::logs() const { return state_->staging() / "logs"; }

void RunFolderWriter::write(const fs::path& relative, std::string_view content) const {
  write_file(state_->staged(relative), content);
}

// Unlike write_file, it does not keep a signal waiting. What is cut short keeps the ending ".part".
void RunFolderWriter::write_in_pieces(const fs::path& relative,
                                      const std::function<void(const Append&)>& produce) const {
  const std::string path = state_->staged(relative), draft = path + ".part";
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw system_failure("write " + path);
  produce([&](std::string_view piece) { write_all(file.get(), piece, path); });
  if (rename(draft.c_str(), path.c_str()) != 0) throw system_failure("write " + path);
}

void RunFolderWriter::commit(const Result& saved) { state_->commit(is_good(saved)); }

}  // namespace whyslow
