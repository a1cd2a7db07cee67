// speedscope's JSON: shared frames, and profiles that are either weighted samples or events that open and close frames.

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/json_walk.h"
#include "collectors/formats/numbers.h"
#include "collectors/formats/reader.h"
#include "collectors/profile/capture.h"
#include "support/phrases.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

class SpeedscopeReader : public JsonVisitor {
 public:
  explicit SpeedscopeReader(Reading& reading) : reading_(reading) {}

  void open(std::string_view path) override {
    if (path == "/profiles/*/samples/*") return start_stack();
    if (path == "/profiles/*/events/*") event_ = {};
    if (path == "/shared/frames/*") frames_.emplace_back();
    if (path != "/profiles/*") return;
    parts_.emplace_back();
    last_event_at_.reset();
    start_stack();
  }

  void close(std::string_view path) override {
    if (path == "/profiles/*/samples/*") return parts_.back().stacks.push_back(stack_);
    if (path == "/profiles/*/events/*") apply_event();
    if (path == "/profiles/*") finish_part();
  }

  void number(std::string_view path, double value) override {
    if (path == "/profiles/*/samples/*/*") return push(json_index(reading_.input, value));
    if (path == "/profiles/*/weights/*") return parts_.back().weights.push_back(value);
    if (path == "/profiles/*/events/*/at") event_.at = value;
    if (path == "/profiles/*/events/*/frame") event_.frame = json_index(reading_.input, value);
    if (path == "/profiles/*/endValue") parts_.back().end = value;
    if (path == "/shared/frames/*/line" && value > 0) frames_.back().line = json_index(reading_.input, value);
  }

  void text(std::string_view path, std::string_view value) override {
    if (path == "/profiles/*/samples/*/*" && !parse_number<double>(value))
      reading_.input.fail("a frame's index is not a number");
    if (path == "/profiles/*/events/*/type") event_.type = value.size() == 1 ? value[0] : '?';
    if (path == "/shared/frames/*/name") frames_.back().function = numbered_.intern(value);
    if (path == "/shared/frames/*/file") frames_.back().file = numbered_.intern(value);
    if (path == "/profiles/*/name") parts_.back().name = value;
    if (path == "/profiles/*/unit") parts_.back().unit = value;
  }

  // The file's profiles are added up, each as a thread.
  void finish() {
    if (parts_.empty()) reading_.input.fail("the speedscope file has no profiles");
    std::vector<SampleType> types;
    for (Part& part : parts_) place_in(types, part);
    Profile& profile = reading_.profile = Profile(types);
    std::vector<FrameId> frames;
    frames.reserve(frames_.size());
    for (Frame frame : frames_) {
      frame.function = profile.intern(frame.function == StringId::empty ? "[unknown]" : numbered_.text(frame.function));
      frame.file = profile.intern(numbered_.text(frame.file));
      frames.push_back(profile.intern(frame));
    }
    const std::vector<StackId> stacks = copy_stacks(numbered_, profile, [&](FrameId number) {
      if (index(number) >= frames.size()) {
        reading_.input.fail(
            fmt::format("frame {} is used, and there are only {} frames", index(number), frames.size()));
      }
      return std::span(frames).subspan(index(number), 1);
    });
    for (const Part& part : parts_) {
      const LabelsId labels = profile.with_label(LabelsId::none, label::thread, part.name);
      std::vector<double> values(types.size());
      for (std::size_t at = 0; at < part.stacks.size(); ++at) {
        values[part.type] = part.weights[at] * part.scale;
        reading_.add({stacks[index(part.stacks[at])], labels}, values);
      }
    }
  }

 private:
  struct Part {
    std::string name;
    std::string unit;
    double end = 0;
    std::vector<StackId> stacks;
    std::vector<double> weights;
    std::size_t type = 0;
    double scale = 1;
  };
  struct Event {
    char type = '?';
    double at = 0;
    std::uint32_t frame = 0;
  };

  // Times go into the first unit of time that the file uses.
  static void place_in(std::vector<SampleType>& types, Part& part) {
    const auto nanoseconds = nanoseconds_in(part.unit);
    const SampleType own = nanoseconds            ? SampleType{"time", part.unit}
                           : part.unit == "bytes" ? SampleType{"space", "bytes"}
                                                  : SampleType{"samples", "count"};
    part.type = std::ranges::find(types, own.name, &SampleType::name) - types.begin();
    if (part.type == types.size()) types.push_back(own);
    part.scale = nanoseconds.value_or(1) / nanoseconds_in(types[part.type].unit).value_or(1);
  }

  void start_stack() {
    stack_ = StackId::root;
    depth_ = 0;
  }

  void push(std::uint32_t frame) {
    reading_.check_depth(++depth_);
    stack_ = numbered_.push(stack_, static_cast<FrameId>(frame));
  }

  void advance_to(double at) {
    const double elapsed = at - last_event_at_.value_or(at);
    if (elapsed < 0) reading_.input.fail("the events are not in the order of their times");
    last_event_at_ = at;
    if (elapsed == 0 || stack_ == StackId::root) return;
    parts_.back().stacks.push_back(stack_);
    parts_.back().weights.push_back(elapsed);
    if (parts_.back().stacks.size() > 2 * numbered_.stack_count() + 1000) merge_equal_stacks(parts_.back());
  }

  void apply_event() {
    advance_to(event_.at);
    if (event_.type == 'O') return push(event_.frame);
    if (event_.type != 'C') reading_.input.fail("an event's type is neither O nor C");
    if (stack_ == StackId::root || index(numbered_.node(stack_).frame) != event_.frame) {
      reading_.input.fail(fmt::format("an event closes frame {}, which is not the innermost open one", event_.frame));
    }
    stack_ = numbered_.node(stack_).parent;
    --depth_;
  }

  void finish_part() {
    Part& part = parts_.back();
    if (last_event_at_) advance_to(std::max(part.end, *last_event_at_));
    if (part.weights.empty()) part.weights.assign(part.stacks.size(), 1);
    if (part.weights.size() != part.stacks.size()) {
      reading_.input.fail(fmt::format("a profile has {} and {}", count_of(part.stacks.size(), "sample"),
                                      count_of(part.weights.size(), "weight")));
    }
    merge_equal_stacks(part);
  }

  void merge_equal_stacks(Part& part) const {
    if (reading_.options.keep_order || part.weights.size() != part.stacks.size()) return;
    absl::flat_hash_map<StackId, std::size_t> places;
    std::vector<StackId> stacks;
    std::vector<double> weights;
    for (std::size_t at = 0; at < part.stacks.size(); ++at) {
      const auto [place, is_new] = places.try_emplace(part.stacks[at], stacks.size());
      if (is_new) stacks.push_back(part.stacks[at]);
      weights.resize(stacks.size());
      weights[place->second] += part.weights[at];
    }
    part.stacks = std::move(stacks);
    part.weights = std::move(weights);
  }

  Reading& reading_;
  Profile numbered_;  // A FrameId here is an index into frames_.
  std::vector<Frame> frames_;
  std::vector<Part> parts_;
  StackId stack_{};
  std::size_t depth_ = 0;
  Event event_;
  std::optional<double> last_event_at_;
};

}  // namespace

bool is_speedscope(std::string_view head) { return has_json_key(head, {"profiles", "shared"}); }

void read_speedscope(Reading& reading) {
  SpeedscopeReader reader(reading);
  walk_json(reading.input, reader);
  reader.finish();
}

}  // namespace whyslow::formats
