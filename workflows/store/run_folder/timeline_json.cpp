#include "workflows/store/run_folder/timeline_json.h"

#include "support/json/json_fields.h"

namespace whyslow {
namespace {

constexpr int kTimelineSchema = 1;

struct StoredFrame {
  std::string function;
  std::string file;
  std::string module;
  std::uint32_t line = 0;
  std::uint32_t start_line = 0;
  bool inlined = false;
};

struct StoredSample {
  std::vector<std::size_t> frames;  // Outermost first.
  json_fields::TextMap labels;
};

// In columns, with one entry for each span.
struct StoredThread {
  std::string name;
  std::vector<double> start_ns;
  std::vector<double> end_ns;
  std::vector<std::size_t> samples;
};

struct StoredTimeline {
  std::vector<StoredFrame> frames;
  std::vector<StoredSample> samples;
  std::vector<StoredThread> threads;
};

void fields(StoredFrame& frame, auto&& field) {
  field("function", frame.function);
  field("file", frame.file);
  field("module", frame.module);
  field("line", frame.line);
  field("start_line", frame.start_line);
  field("inlined", frame.inlined);
}

void fields(StoredSample& sample, auto&& field) {
  field("frames", sample.frames);
  field("labels", sample.labels);
}

void fields(StoredThread& thread, auto&& field) {
  field("name", thread.name);
  field("start_ns", thread.start_ns);
  field("end_ns", thread.end_ns);
  field("samples", thread.samples);
}

void fields(StoredTimeline& timeline, auto&& field) {
  field("schema", int{kTimelineSchema});
  field("frames", timeline.frames);
  field("samples", timeline.samples);
  field("threads", json_fields::required(timeline.threads));
}

}  // namespace

std::string timeline_to_json(const Capture& capture) {
  const Profile& profile = capture.profile;
  const auto text = [&](StringId id) { return std::string(profile.text(id)); };
  StoredTimeline stored;
  std::map<FrameId, std::size_t> frame_numbers;
  const auto frame_number = [&](FrameId id) {
    const auto [entry, added] = frame_numbers.emplace(id, stored.frames.size());
    if (const Frame& frame = profile.frame(id); added) {
      stored.frames.push_back(
          {text(frame.function), text(frame.file), text(frame.module), frame.line, frame.start_line, frame.inlined});
    }
    return entry->second;
  };
  std::map<std::pair<StackId, LabelsId>, std::size_t> sample_numbers;
  const auto sample_number = [&](Sample sample) {
    const auto [entry, added] = sample_numbers.emplace(std::pair(sample.stack, sample.labels), stored.samples.size());
    if (!added) return entry->second;
    StoredSample& copy = stored.samples.emplace_back();
    for (const FrameId frame : profile.frames_of(sample.stack)) copy.frames.push_back(frame_number(frame));
    for (const auto& [key, value] : profile.labels(sample.labels)) copy.labels[text(key)] = text(value);
    return entry->second;
  };
  for (const ThreadTimeline& thread : capture.timeline) {
    StoredThread& copy = stored.threads.emplace_back(StoredThread{.name = thread.name});
    for (const ThreadTimeline::Span& span : thread.spans) {
      copy.start_ns.push_back(span.start_ns);
      copy.end_ns.push_back(span.end_ns);
      copy.samples.push_back(sample_number(span.sample));
    }
  }
  return json_fields::to_text(json_fields::encode(stored));
}

void parse_timeline(std::string_view json, std::string_view source, Capture& capture) {
  const auto stored = json_fields::decode_file<StoredTimeline>(json, source, kTimelineSchema);
  const auto entry = [&](const auto& table, std::size_t number) {
    if (number >= table.size())
      throw Failure(fmt::format("{} is damaged: entry {} of a list is missing.", source, number));
    return table[number];
  };
  Profile& profile = capture.profile;
  std::vector<FrameId> frames;
  frames.reserve(stored.frames.size());
  for (const StoredFrame& frame : stored.frames) {
    frames.push_back(profile.intern(Frame{profile.intern(frame.function), profile.intern(frame.file),
                                          profile.intern(frame.module), frame.line, frame.start_line, frame.inlined}));
  }
  std::vector<Sample> samples;
  for (const StoredSample& copy : stored.samples) {
    Sample& sample = samples.emplace_back();
    for (const std::size_t frame : copy.frames) sample.stack = profile.push(sample.stack, entry(frames, frame));
    for (const auto& [key, value] : copy.labels) sample.labels = profile.with_label(sample.labels, key, value);
  }
  for (const StoredThread& copy : stored.threads) {
    ThreadTimeline& thread = capture.timeline.emplace_back(ThreadTimeline{.name = copy.name});
    for (std::size_t span = 0; span < copy.samples.size(); ++span) {
      thread.spans.push_back(
          {entry(copy.start_ns, span), entry(copy.end_ns, span), entry(samples, copy.samples[span])});
    }
  }
}

}  // namespace whyslow
