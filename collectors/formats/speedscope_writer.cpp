#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "collectors/formats/formats.h"
#include "collectors/formats/numbers.h"
#include "support/failure.h"

namespace whyslow::formats {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string_view speedscope_unit(std::string_view unit) {
  for (const std::string_view known : {"nanoseconds", "microseconds", "milliseconds", "seconds"}) {
    if (nanoseconds_in(unit) == nanoseconds_in(known)) return known;
  }
  return unit == "bytes" ? "bytes" : "none";
}

// One entry for each function: speedscope would draw the lines of a function apart.
class SharedFrames {
 public:
  explicit SharedFrames(const Profile& profile) : profile_(profile), numbers_(profile.frame_count()) {}

  const std::string& number_of(FrameId id) {
    std::string& number = numbers_[index(id)];
    if (!number.empty()) return number;
    const Frame& frame = profile_.frame(id);
    return number = number_of(profile_.text(frame.function), profile_.text(frame.file), frame.start_line);
  }

  std::string number_of(std::string_view function, std::string_view file = {}, std::uint32_t line = 0) {
    const auto [entry, is_new] = by_function_.try_emplace(std::pair(function, file), by_function_.size());
    if (is_new) {
      json_ += fmt::format("{}{{\"name\":{}", json_.empty() ? "" : ",\n", json_string(function));
      if (!file.empty()) json_ += ",\"file\":" + json_string(file);
      if (line != 0) json_ += fmt::format(",\"line\":{}", line);
      json_ += '}';
    }
    return std::to_string(entry->second);
  }

  const std::string& json() const { return json_; }

 private:
  const Profile& profile_;
  std::vector<std::string> numbers_;  // By FrameId.
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::size_t> by_function_;
  std::string json_;
};

}  // namespace

std::string to_speedscope(const Profile& profile, std::string_view title) {
  SharedFrames frames(profile);
  std::string samples;
  std::string weights;
  double total = 0;
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    const double value = profile.value(at, profile.default_type());
    if (value == 0) continue;
    if (value < 0) throw Failure("the profile has negative values, which speedscope refuses. Write folded or pprof.");
    total += value;
    if (!weights.empty()) weights += ',';
    append_decimal(weights, value);
    samples += samples.empty() ? "[" : ",\n[";
    for (const FrameId frame : profile.frames_of(profile.samples()[at].stack))
      (samples += frames.number_of(frame)) += ',';
    if (samples.back() == '[') samples += frames.number_of(kNoStack) + ',';
    samples.back() = ']';
  }
  const std::string_view unit =
      profile.types().empty() ? "none" : speedscope_unit(profile.types()[profile.default_type()].unit);
  return fmt::format(
      "{{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"exporter\":\"whyslow\",\"name\":{0},\n"
      "\"shared\":{{\"frames\":[\n{1}]}},\n"
      "\"profiles\":[{{\"type\":\"sampled\",\"name\":{0},\"unit\":\"{2}\",\"startValue\":0,\"endValue\":{3},\n"
      "\"samples\":[\n{4}],\n\"weights\":[{5}]}}]}}\n",
      json_string(title), frames.json(), unit, total, samples, weights);
}

}  // namespace whyslow::formats
