#include "collectors/formats/json_walk.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "collectors/formats/limits.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

using Json = nlohmann::json;

// Gives the parser its bytes, and turns its events into paths.
class JsonWalker final : public nlohmann::json_sax<Json> {
 public:
  JsonWalker(Input& input, JsonVisitor& visitor) : input_(input), visitor_(visitor) {}

  // The end of the input has no walker.
  struct Bytes {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    JsonWalker* walker = nullptr;

    char operator*() const { return walker->block_.front(); }
    Bytes& operator++() {
      walker->block_.remove_prefix(1);
      return *this;
    }
    bool operator==(const Bytes& /*end*/) const { return walker->block_.empty() && !walker->next_block(); }
  };

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*as_written*/) override { return number(value); }
  bool string(string_t& value) override {
    bytes_in_token_ = 0;
    visitor_.text(path_, value);
    const auto quoted = parse_number<double>(value);
    if (quoted && std::isfinite(*quoted)) visitor_.number(path_, *quoted);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open("/"); }
  bool start_array(std::size_t /*size*/) override { return open("/*"); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    bytes_in_token_ = 0;
    path_.resize(starts_.back() + 1);
    path_ += name.find_first_of("/*") == std::string::npos ? name : "?";
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    if (exhausted_) input_.fail_cut_short("the JSON");
    const std::string_view message = error.what();
    input_.fail_at(position, message.substr(message.find(' ') + 1, 200));
  }

 private:
  bool next_block() {
    // Small blocks, so that a visitor's failure names a place near the fault.
    block_ = input_.take_some(256);
    if ((bytes_in_token_ += block_.size()) > limit::kRecordBytes) {
      input_.fail(fmt::format("a JSON value is longer than the limit of {} MiB", limit::kRecordBytes >> 20));
    }
    exhausted_ = block_.empty();
    return !exhausted_;
  }

  bool number(double value) {
    bytes_in_token_ = 0;
    visitor_.number(path_, value);
    return true;
  }

  bool open(std::string_view step) {
    // A nested call tree takes two levels for each frame.
    if (starts_.size() > 2 * limit::kStackDepth) {
      input_.fail(fmt::format("the JSON nests deeper than the limit of {} levels", 2 * limit::kStackDepth));
    }
    visitor_.open(path_);
    starts_.push_back(path_.size());
    path_ += step;
    return true;
  }

  bool close() {
    path_.resize(starts_.back());
    starts_.pop_back();
    visitor_.close(path_);
    return true;
  }

  Input& input_;
  JsonVisitor& visitor_;
  std::string_view block_;
  std::size_t bytes_in_token_ = 0;
  bool exhausted_ = false;
  std::string path_;
  std::vector<std::size_t> starts_;  // The length of the path of each open container.
};

}  // namespace

void walk_json(Input& input, JsonVisitor& visitor) {
  JsonWalker walker(input, visitor);
  Json::sax_parse(JsonWalker::Bytes{&walker}, JsonWalker::Bytes{}, &walker, Json::input_format_t::json, true, true);
}

bool has_json_key(std::string_view head, std::initializer_list<std::string_view> keys) {
  if (!trim(head).starts_with('{')) return false;
  for (const std::string_view key : keys) {
    const std::string quoted = fmt::format("\"{}\"", key);
    for (std::size_t at = head.find(quoted); at != std::string_view::npos; at = head.find(quoted, at + 1)) {
      if (trim(head.substr(at + quoted.size())).starts_with(':')) return true;
    }
  }
  return false;
}

std::uint32_t json_index(const Input& input, double value) {
  if (value < 0 || value >= UINT32_MAX || value != std::trunc(value)) {
    input.fail(fmt::format("{} cannot be an index or an id", value));
  }
  return static_cast<std::uint32_t>(value);
}

}  // namespace whyslow::formats
