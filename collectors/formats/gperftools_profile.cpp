// The CPU, heap and contention profiles of gperftools: stacks of addresses, then the process's memory map. Go's text
// profiles (debug=1) have the same form, with names after each stack in place of the map.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/formats/address_stacks.h"
#include "collectors/formats/reader.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

// A CPU profile consists of the machine words of the process that wrote it.
struct WordLayout {
  std::size_t size;
  bool big_endian;

  std::uint64_t at(std::string_view bytes, std::size_t number) const {
    std::uint64_t word = 0;
    for (std::size_t byte = 0; byte < size; ++byte) {
      word = word << 8 | static_cast<unsigned char>(bytes[number * size + (big_endian ? byte : size - 1 - byte)]);
    }
    return word;
  }
};

// The header is 0, 3, the version 0, the period in microseconds, and 0.
constexpr std::size_t kHeaderWords = 5;

std::optional<WordLayout> layout_of(std::string_view head) {
  for (const WordLayout words : {WordLayout{8, false}, {8, true}, {4, false}, {4, true}}) {
    if (head.size() < kHeaderWords * words.size) continue;
    if (words.at(head, 0) == 0 && words.at(head, 1) == 3 && words.at(head, 2) == 0 && words.at(head, 3) != 0) {
      return words;
    }
  }
  return std::nullopt;
}

constexpr std::string_view kCountsMark = " profile: total ";

bool starts_memory_map(std::string_view line) {
  return line.starts_with("--- Memory map") || line.starts_with("MAPPED_LIBRARIES");
}

// A title may stand above the header.
bool has_header(std::string_view head, std::initializer_list<std::string_view> marks) {
  const auto lines = first_lines(head.substr(0, 1024));
  return std::ranges::any_of(lines, [&](std::string_view line) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return trim(line).starts_with(mark); });
  });
}

// "COUNT: BYTES [COUNT: BYTES] @ ADDRESS..." or "CYCLES COUNT @ ADDRESS...".
struct TextSample {
  std::vector<double> numbers;
  std::vector<std::uint64_t> calls;
};

std::optional<std::vector<double>> numbers_before_at(std::string_view line, std::size_t count) {
  std::vector<double> numbers;
  for (const std::string_view word : split(line.substr(0, line.find('@')), " \t:[]")) {
    const auto number = parse_number<std::int64_t>(word);
    if (!number) return std::nullopt;
    numbers.push_back(static_cast<double>(*number));
  }
  if (numbers.size() != count || !contains(line, "@")) return std::nullopt;
  return numbers;
}

std::optional<TextSample> parse_text_sample(std::string_view line, std::size_t count) {
  auto numbers = numbers_before_at(line, count);
  if (!numbers) return std::nullopt;
  TextSample sample{std::move(*numbers)};
  for (const std::string_view word : split(line.substr(line.find('@') + 1))) {
    const auto address = parse_address(word);
    if (!address) return std::nullopt;
    sample.calls.push_back(*address - 1);  // From the return address back into the call.
  }
  return sample;
}

// The samples of a text profile, each with the frames that Go lists below it.
class TextSamples {
 public:
  explicit TextSamples(Reading& reading) : reading_(reading), stacks_(reading) {}

  // Calls `handle` with each line before the memory map; it returns false for a line that it does not understand.
  // Returns whether there is a map.
  template <typename Handler>
  bool read(Handler handle) {
    bool is_closed = true;  // Go ends a sample's frames with an empty line.
    while (const auto whole = reading_.input.next_line()) {
      const std::string_view line = trim(*whole);
      if (starts_memory_map(line)) return true;
      is_closed = line.empty();
      if (line.starts_with('#')) read_frame(trim(line.substr(1)));
      if (line.empty() || line.starts_with('#') || handle(line)) continue;
      if (!reading_.input.line_was_ended()) reading_.input.fail_cut_short("a sample");
      reading_.skip_line();
    }
    // It hides only the outermost frame, runtime.goexit.
    if (has_names_ && !is_closed && unnamed_callers_ > 1) reading_.input.fail_cut_short("a stack");
    return false;
  }

  void add(std::vector<std::uint64_t> calls, std::vector<double> values) {
    finish_sample();
    reading_.check_line_end();
    sample_ = {std::move(values), std::move(calls)};
    unnamed_callers_ = sample_->calls.size();
  }

  bool has_only_addresses() const { return sample_ && !has_names_; }

  void name(bool (*is_profiler_frame)(const Profile&, const Frame&) = nullptr) {
    finish_sample();
    stacks_.name(read_memory_map(reading_), is_profiler_frame);
  }

 private:
  // "0x4b2e5c  main.load+0x3c  /src/main.go:12", or the address alone.
  void read_frame(std::string_view text) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    const std::uint64_t address = parse_address(word).value_or(0);
    if (text.starts_with("runtime.MemStats")) unnamed_callers_ = 0;
    if (!sample_ || !word.starts_with("0x")) return;
    text = trim(text.substr(word.size()));
    const std::size_t offset = std::min(text.find("+0x"), text.size());
    const std::string_view place = trim(text.substr(std::min(text.find_first_of(" \t", offset), text.size())));
    const std::size_t colon = place.rfind(':');
    if (colon == std::string_view::npos && !reading_.input.line_was_ended()) reading_.input.fail_cut_short("a stack");
    Profile& profile = reading_.profile;
    frames_.push_back(profile.intern(
        Frame{.function = profile.intern(text.empty() ? fmt::format("[{}]", word) : text.substr(0, offset)),
              .file = profile.intern(place.substr(0, colon)),
              .line = parse_number<std::uint32_t>(place.substr(colon + 1)).value_or(0)}));
    reading_.check_depth(frames_.size());
    has_names_ = true;
    const auto& calls = sample_->calls;
    const auto call = std::find(calls.end() - static_cast<std::ptrdiff_t>(unnamed_callers_), calls.end(), address);
    if (call != calls.end()) unnamed_callers_ = calls.end() - call - 1;
  }

  void finish_sample() {
    if (!sample_) return;
    frames_.empty() ? stacks_.add(sample_->calls, sample_->numbers) : stacks_.add_named(frames_, sample_->numbers);
    frames_.clear();
    sample_.reset();
  }

  Reading& reading_;
  AddressStacks stacks_;
  std::optional<TextSample> sample_;
  std::vector<FrameId> frames_;
  std::size_t unnamed_callers_ = 0;  // Of the sample's addresses, those beyond the last one that was named.
  bool has_names_ = false;
};

// An allocation of S bytes is sampled with probability 1 - exp(-S / rate). Whole numbers, as pprof gives them.
void undo_sampling(double& count, double& bytes, double rate) {
  if (rate <= 1 || count <= 0 || bytes <= 0) return;
  const double scale = -1 / std::expm1(-bytes / count / rate);
  count = std::trunc(count * scale);
  bytes = std::trunc(bytes * scale);
}

// From "@ heap_v2/524288". Plain "heap/N" is Go's, where N is twice the rate.
double sampling_rate(std::string_view header) {
  const auto words = split(header.substr(header.find('@') + 1), " \t/");
  const double stated = words.size() > 1 ? parse_number<double>(words[1]).value_or(0) : 0;
  return stated > 0 && words[0] == "heap" ? stated / 2 : stated;
}

bool is_allocator_frame(const Profile& profile, const Frame& frame) {
  const std::string_view name = profile.text(frame.function);
  return contains(profile.text(frame.module), "libtcmalloc") || name.starts_with("tcmalloc::") ||
         name.starts_with("tc_") || name.starts_with("MallocHook") || name.starts_with("operator new");
}

}  // namespace

bool is_gperftools_cpu(std::string_view head) { return layout_of(head).has_value(); }

void read_gperftools_cpu(Reading& reading) {
  Input& input = reading.input;
  const WordLayout words = layout_of(input.peek(kHeadBytes)).value_or(WordLayout{8, false});
  const double period_ns = 1e3 * static_cast<double>(words.at(input.take(kHeaderWords * words.size, "the header"), 3));
  reading.profile = Profile({{"samples", "count"}, {"cpu", "nanoseconds"}}, 1);
  AddressStacks stacks(reading);
  std::vector<std::uint64_t> addresses;
  for (;;) {
    const std::string_view record = input.take(2 * words.size, "the samples");
    const auto count = static_cast<double>(words.at(record, 0));
    const std::uint64_t depth = words.at(record, 1);
    reading.check_depth(depth);
    const std::string_view stack = input.take(depth * words.size, "a sample");
    if (count == 0 && depth == 1 && words.at(stack, 0) == 0) break;
    addresses.clear();
    for (std::size_t at = 0; at < depth; ++at) {
      // The leaf comes from the signal's context, and may come again from the unwinder.
      if (at == 1 && words.at(stack, 1) == addresses[0]) continue;
      addresses.push_back(words.at(stack, at) - (at > 0 ? 1 : 0));
    }
    stacks.add(addresses, {count, count * period_ns});
  }
  stacks.name(read_memory_map(reading));
}

bool is_gperftools_heap(std::string_view head) { return has_header(head, {"heap profile:"}); }

void read_gperftools_heap(Reading& reading) {
  constexpr std::string_view kMark = "heap profile:";
  std::optional<std::string_view> header;
  while ((header = reading.input.next_line()) && !contains(*header, kMark)) {
    if (!header->empty() && !header->starts_with('#')) reading.skip_line();
  }
  const auto totals = header ? numbers_before_at(header->substr(header->find(kMark) + kMark.size()), 4) : std::nullopt;
  if (!header || !totals) reading.input.fail("the header is not 'heap profile: COUNT: BYTES [COUNT: BYTES] @ KIND'");
  const double rate = sampling_rate(*header);
  // A sampled heap repeats the live figures in the brackets.
  const bool only_live = contains(*header, "_v2") || contains(*header, "growth") || (*totals)[3] == 0;
  const bool has_allocated = !only_live || (*totals)[3] > (*totals)[1];
  std::vector<SampleType> types{{"inuse_objects", "count"}, {"inuse_space", "bytes"}};
  if (has_allocated) types.insert(types.end(), {{"alloc_objects", "count"}, {"alloc_space", "bytes"}});
  reading.profile = Profile(types, 1);

  TextSamples samples(reading);
  double live_bytes = 0;
  double allocated_bytes = 0;
  const bool has_map = samples.read([&](std::string_view line) {
    auto sample = parse_text_sample(line, 4);
    if (!sample) return false;
    std::vector<double>& numbers = sample->numbers;
    live_bytes += numbers[1];
    allocated_bytes += numbers[3];
    undo_sampling(numbers[0], numbers[1], rate);
    undo_sampling(numbers[2], numbers[3], rate);
    numbers.resize(types.size());
    samples.add(std::move(sample->calls), std::move(numbers));
    return true;
  });
  if (!has_map && (live_bytes < (*totals)[1] || (has_allocated && allocated_bytes < (*totals)[3])))
    reading.input.fail_cut_short("the samples");
  samples.name(is_allocator_frame);
}

bool is_gperftools_contention(std::string_view head) { return has_header(head, {"--- contention", "--- mutex"}); }

void read_gperftools_contention(Reading& reading) {
  reading.profile = Profile({{"contentions", "count"}, {"delay", "nanoseconds"}}, 1);
  TextSamples samples(reading);
  double cycles_per_second = 0;
  double period = 1;
  const bool has_map = samples.read([&](std::string_view line) {
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
      const double value = parse_number<double>(trim(line.substr(equals + 1))).value_or(0);
      if (line.starts_with("cycles/second")) cycles_per_second = value;
      if (line.starts_with("sampling period")) period = std::max(value, 1.0);
      if (line.starts_with("discarded samples") && value > 0) {
        reading.notes.push_back("the profiler discarded " + with_unit(format_count(value), "samples"));
      }
      return true;
    }
    const auto sample = parse_text_sample(line, 2);
    if (!sample) return line.starts_with("---");
    if (cycles_per_second <= 0) reading.input.fail("no 'cycles/second = N' stands above the samples");
    const double delay_ns = std::trunc(sample->numbers[0] * period / (cycles_per_second / 1e9));
    samples.add(sample->calls, {sample->numbers[1] * period, delay_ns});
    return true;
  });
  // gperftools ends the file with the map. Go has none, and nothing that marks its end.
  if (!has_map && samples.has_only_addresses()) reading.input.fail_cut_short("the samples, before its memory map");
  samples.name();
}

// "goroutine profile: total 12", and the same for any profile that only counts.
bool is_go_counts(std::string_view head) {
  const auto lines = first_lines(head.substr(0, 1024));
  return !lines.empty() && contains(lines.front(), kCountsMark);
}

void read_go_counts(Reading& reading) {
  const std::string_view header = first_lines(reading.input.peek(1024)).front();
  const std::size_t mark = header.find(kCountsMark);
  double missing = parse_number<double>(header.substr(mark + kCountsMark.size())).value_or(0);
  reading.profile = Profile({SampleType{std::string(trim(header.substr(0, mark))), "count"}});
  TextSamples samples(reading);
  samples.read([&](std::string_view line) {
    auto sample = parse_text_sample(line, 1);
    if (!sample) return contains(line, kCountsMark);
    missing -= sample->numbers.front();
    samples.add(std::move(sample->calls), std::move(sample->numbers));
    return true;
  });
  if (missing > 0) reading.input.fail_cut_short("the samples");
  samples.name();
}

}  // namespace whyslow::formats
