#pragma once

#include <xxhash.h>

#include <string>
#include <string_view>
#include <vector>

#include "collectors/symbols/elf_file.h"

// The files of the build cache: lists of strings of any bytes, closed by a checksum.
namespace whyslow::revisions {

class FieldWriter {
 public:
  void add(std::string_view field) {
    symbols::append_value(bytes_, field.size());
    bytes_ += field;
  }
  template <typename Strings>
  void add_list(const Strings& fields) {
    add_number(fields.size());
    for (const auto& field : fields) add(field);
  }
  void add_number(std::uint64_t number) { symbols::append_value(bytes_, number); }

  std::string finish() && {
    add_number(XXH3_64bits(bytes_.data(), bytes_.size()));
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
};

// Of a damaged file, and past the end, every field is empty and every number 0.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) {
    const size_t size = bytes.size() - std::min(bytes.size(), sizeof(std::uint64_t));
    if (XXH3_64bits(bytes.data(), size) == symbols::value_at<std::uint64_t>(bytes, size)) rest_ = bytes.substr(0, size);
  }

  std::string_view next() { return take(number()); }
  template <typename Strings>
  Strings list() {
    Strings fields;
    for (size_t count = number(); count > 0 && !rest_.empty(); --count)
      fields.insert(fields.end(), std::string(next()));
    return fields;
  }
  std::uint64_t number() { return symbols::value_at<std::uint64_t>(take(sizeof(std::uint64_t)), 0); }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

}  // namespace whyslow::revisions
