#pragma once

#include <absl/container/flat_hash_map.h>
#include <linux/perf_event.h>

#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/formats/input.h"

struct ZSTD_DCtx_s;

// The container of perf.data, as tools/perf/Documentation/perf.data-file-format.txt in Linux describes it.
namespace whyslow::formats::perf {

// perf wrote this after emptying every CPU's ring once.
inline constexpr std::uint32_t kFinishedRound = 68;

// Reads the fields of one record, and throws Overrun past its end.
class Fields {
 public:
  struct Overrun {};

  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count, std::uint64_t item_size = 1) {
    if (count > rest_.size() / item_size) throw Overrun{};
    const std::string_view bytes = rest_.substr(0, count * item_size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  template <typename Plain = std::uint64_t>
  Plain next() {
    Plain value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  // The rest, up to its first zero byte.
  std::string_view text() const { return rest_.substr(0, rest_.find('\0')); }
  std::size_t size() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

struct Event {
  perf_event_attr attributes{};
  std::string name;
};

struct Record {
  perf_event_header header{};
  std::string_view body;
};

// Reads both the file that `perf record` writes and the stream of `perf record -o -`, compressed or not.
class File {
 public:
  explicit File(Input& input);

  // The kernel's records and kFinishedRound. The body is valid until the next call.
  std::optional<Record> next();
  std::uint64_t offset() const { return input_.offset(); }

  // In a stream these grow until the first sample.
  const std::vector<Event>& events() const { return events_; }
  std::size_t event_with_id(std::uint64_t id) const;
  std::string build_id_of(std::string_view path) const;
  const std::string& architecture() const { return architecture_; }

 private:
  struct Section {
    std::uint64_t offset, size;
  };

  void read_file_header();
  std::string read_section(Section section, std::string_view what) const;
  void add_event(std::string_view attributes, Fields ids);
  void read_feature(std::uint64_t number, Fields fields);
  void read_build_id(const Record& record);
  bool handle_own_record(const Record& record);
  std::optional<Record> next_unpacked();

  Input& input_;
  std::optional<std::uint64_t> data_end_;  // A stream has none.
  std::vector<Event> events_;
  absl::flat_hash_map<std::uint64_t, std::size_t> events_by_id_;
  absl::flat_hash_map<std::string, std::string> build_ids_;
  std::string architecture_;
  std::shared_ptr<ZSTD_DCtx_s> zstd_;
  std::string_view packed_;  // What is left of the last compressed record.
  bool zstd_has_more_ = false;
  std::string unpacked_;
  std::size_t unpacked_start_ = 0;
  std::uint64_t unpacked_total_ = 0;
};

}  // namespace whyslow::formats::perf
