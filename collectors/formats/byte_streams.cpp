// Where an Input's bytes come from: a file or memory, through gzip and UTF-16 where their marks say so.

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cerrno>

#include "collectors/formats/input.h"
#include "collectors/formats/limits.h"
#include "support/descriptor.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/temporary_folder.h"

namespace whyslow::formats {
namespace {

constexpr std::string_view kGzipMark = "\x1f\x8b";

class FileSource : public Source {
 public:
  FileSource(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
    struct stat status {};
    if (fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    if (static_cast<std::uint64_t>(status.st_size) > limit::kFileBytes) {
      throw Failure(fmt::format("{} is larger than the limit of {} GiB", name_, limit::kFileBytes >> 30));
    }
    if (lseek(file_.get(), 0, SEEK_CUR) == 0) modified_ = status.st_mtime;
  }

  int regular_file() const override { return modified_ ? file_.get() : -1; }
  std::optional<std::time_t> modified() const override { return modified_; }

  std::size_t read(char* into, std::size_t room) override {
    for (;;) {
      if (const ssize_t count = ::read(file_.get(), into, room); count >= 0) return count;
      if (errno != EINTR) throw system_failure("read " + name_);
      throw_if_interrupted();
    }
  }

 private:
  Descriptor file_;
  std::string name_;
  std::optional<std::time_t> modified_;
};

class MemorySource : public Source {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(char* into, std::size_t room) override {
    const std::size_t count = rest_.copy(into, room);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

class GzipSource : public Source {
 public:
  explicit GzipSource(Input packed) : packed_(std::move(packed)) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  std::optional<std::time_t> modified() const override { return packed_.modified(); }

  std::size_t read(char* into, std::size_t room) override {
    room = std::min<std::size_t>(room, 1 << 20);
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = room;
    while (stream_.avail_out == room && (in_member_ || start_member())) inflate_some();
    unpacked_ += room - stream_.avail_out;
    if (unpacked_ > limit::kExpansionFreeBytes && unpacked_ > packed_.offset() * limit::kExpansion) {
      packed_.fail(
          fmt::format("the gzip data expands past the limit of {} times its size. If it is a real profile, "
                      "unpack it first.",
                      limit::kExpansion));
    }
    return room - stream_.avail_out;
  }

 private:
  // Concatenated gzip files are one file, and zeros may pad the end.
  bool start_member() {
    while (packed_.peek(1) == std::string_view("\0", 1)) packed_.take_some(1);
    if (packed_.at_end()) return false;
    if (packed_.peek(2) != kGzipMark) packed_.fail("other data follows the end of the gzip data");
    inflateReset(&stream_);
    return in_member_ = true;
  }

  void inflate_some() {
    const std::string_view bytes = packed_.peek(32 << 10);
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    packed_.take(bytes.size() - stream_.avail_in, {});
    if (status == Z_BUF_ERROR) packed_.fail_cut_short("the gzip data");
    if (status != Z_OK && status != Z_STREAM_END) {
      packed_.fail(fmt::format("the gzip data is damaged ({})", stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    in_member_ = status == Z_OK;
  }

  Input packed_;
  z_stream stream_{};
  std::uint64_t unpacked_ = 0;
  bool in_member_ = false;
};

class Utf16Source : public Source {
 public:
  explicit Utf16Source(Input wide) : wide_(std::move(wide)), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (converter_ == reinterpret_cast<iconv_t>(-1)) throw system_failure("read the UTF-16 text of " + wide_.name());
  }
  Utf16Source(const Utf16Source&) = delete;
  ~Utf16Source() override { iconv_close(converter_); }

  std::size_t read(char* into, std::size_t room) override {
    std::size_t room_left = room;
    while (room_left == room && !wide_.at_end()) {
      const std::string_view bytes = wide_.peek(16 << 10);
      char* from = const_cast<char*>(bytes.data());
      std::size_t bytes_left = bytes.size();
      iconv(converter_, &from, &bytes_left, &into, &room_left);
      if (bytes_left == bytes.size()) wide_.fail("the UTF-16 text is damaged or cut short");
      wide_.take(bytes.size() - bytes_left, {});
    }
    return room - room_left;
  }

 private:
  Input wide_;
  iconv_t converter_;
};

template <typename Decoder>
void read_through(Input& input) {
  std::string name = input.name();
  input = Input(std::make_unique<Decoder>(std::move(input)), std::move(name));
}

Input decoded(Input input) {
  // Twice, because a pprof file is gzipped already when someone gzips it.
  for (int layer = 0; layer < 2 && input.peek(2) == kGzipMark; ++layer) read_through<GzipSource>(input);
  if (input.peek(2) == "\xff\xfe" || input.peek(2) == "\xfe\xff") read_through<Utf16Source>(input);
  if (input.peek(3) == "\xef\xbb\xbf") input.take(3, {});
  return input;
}

}  // namespace

Input open_input(const std::filesystem::path& path) {
  const std::string name = path == "-" ? "standard input" : path.string();
  Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw system_failure("read " + name);
  return decoded(Input(std::make_unique<FileSource>(std::move(file), name), name));
}

Input spooled(Input& input) {
  const TemporaryFolder folder;
  const std::string path = folder / "input";
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw system_failure("write " + path);
  while (!input.at_end()) write_all(file.get(), input.take_some(SIZE_MAX), path);
  lseek(file.get(), 0, SEEK_SET);
  return {std::make_unique<FileSource>(std::move(file), input.name()), input.name()};
}

Input memory_input(std::string_view bytes, std::string name) {
  return decoded(Input(std::make_unique<MemorySource>(bytes), std::move(name)));
}

}  // namespace whyslow::formats
