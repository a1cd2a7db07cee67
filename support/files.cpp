#include "support/files.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "support/failure.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace whyslow {
namespace {

constexpr std::string_view kDraftPrefix = ".whyslow-";
constexpr std::string_view kDraftSuffix = ".tmp";

// Empty, with errno set, when it fails.
std::optional<std::string> read_to_end(int descriptor) {
  constexpr std::size_t kMostBytes = 1 << 30;
  struct stat file {};
  fstat(descriptor, &file);
  std::string content;
  char block[16384];
  while (static_cast<std::size_t>(file.st_size) <= kMostBytes) {
    const ssize_t count = read(descriptor, block, sizeof block);
    if (count == 0) return content;
    if (count > 0 && content.size() + count > kMostBytes) break;
    if (count > 0) content.append(block, count);
    // A terminal or a pipe can keep it waiting, and Ctrl-C must end that.
    if (count < 0 && (errno != EINTR || interrupting_signal() != 0)) return std::nullopt;
  }
  errno = EFBIG;
  return std::nullopt;
}

}  // namespace

std::optional<std::string> try_read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_to_end(file.get()) : std::nullopt;
}

std::string read_file(const fs::path& path) {
  auto content = try_read_file(path);
  if (!content) throw system_failure("read " + path.string(), errno == EFBIG ? "The limit is 1 GiB." : "");
  return std::move(*content);
}

void write_all(int descriptor, std::string_view content, std::string_view name_in_errors) {
  while (!content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, content.data(), content.size()));
    if (count < 0) throw system_failure(fmt::format("write {}", name_in_errors));
    content.remove_prefix(count);
  }
}

void write_file(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  // A device, pipe or link such as /dev/stdout is written through, not replaced.
  const fs::file_status present = fs::symlink_status(path, ignored);
  const auto create = [&](const fs::path& name) {
    Descriptor file(open(name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) throw system_failure("write " + path.string());
    return file;
  };
  if (fs::exists(present) && !fs::is_regular_file(present))
    return write_all(create(path).get(), content, path.string());
  hold_interrupts();
  const absl::Cleanup release = release_interrupts;
  const fs::path draft = path.parent_path() / fmt::format("{}{}{}", kDraftPrefix, gettid(), kDraftSuffix);
  const Descriptor file = create(draft);
  try {
    write_all(file.get(), content, path.string());
    if (rename(draft.c_str(), path.c_str()) != 0) throw system_failure("write " + path.string());
  } catch (const Failure&) {
    unlink(draft.c_str());
    throw;
  }
}

void remove_drafts(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(kDraftPrefix) && name.ends_with(kDraftSuffix)) unlink(entry->path().c_str());
  }
}

std::string last_lines(const fs::path& log, int count) {
  constexpr off_t kTailBytes = 4096;
  const Descriptor file(open(log.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return {};
  lseek(file.get(), std::max<off_t>(0, lseek(file.get(), 0, SEEK_END) - kTailBytes), SEEK_SET);
  const std::string text = read_to_end(file.get()).value_or("");
  const auto lines = split(text, "\r\n");
  std::string tail;
  for (auto line = lines.end() - std::min<std::ptrdiff_t>(count, std::ssize(lines)); line != lines.end(); ++line) {
    tail += "\n  | " + printable(*line);
  }
  return tail;
}

void remove_tree(const fs::path& root) noexcept {
  std::error_code error;
  fs::remove_all(root, error);
  if (!error) return;
  for (fs::recursive_directory_iterator entry(root, error), end; entry != end; entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) chmod(entry->path().c_str(), 0700);
  }
  fs::remove_all(root, error);
}

}  // namespace whyslow
