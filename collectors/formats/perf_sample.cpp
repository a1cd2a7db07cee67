#include "collectors/formats/perf_sample.h"

#include <bit>

namespace whyslow::formats::perf {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);

std::uint64_t word_from_end(std::string_view body, std::uint64_t words_after) {
  Fields fields(body);
  fields.take(body.size() - (words_after + 1) * kWord);
  return fields.next();
}

// perf makes sure that the id has the same place in the samples of every event.
std::size_t event_of_sample(const File& file, Fields fields) {
  if (file.events().empty()) throw Fields::Overrun{};
  const std::uint64_t type = file.events().front().attributes.sample_type;
  if (file.events().size() == 1 || (type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) == 0) return 0;
  if ((type & PERF_SAMPLE_IDENTIFIER) == 0) {
    fields.take(std::popcount(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)), kWord);
  }
  return file.event_with_id(fields.next());
}

void skip_counter_values(Fields& fields, std::uint64_t format) {
  constexpr std::uint64_t kFormatLost = 1 << 4;
  const std::uint64_t counters = (format & PERF_FORMAT_GROUP) != 0 ? fields.next() : 1;
  fields.take(std::popcount(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)), kWord);
  fields.take(counters, kWord * (1 + std::popcount(format & (PERF_FORMAT_ID | kFormatLost))));
}

void skip_branches(Fields& fields, std::uint64_t branch_type) {
  constexpr std::uint64_t kBranchCounters = 1 << 19;
  const std::uint64_t branches = fields.next();
  if ((branch_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) fields.next();
  fields.take(branches, kWord * ((branch_type & kBranchCounters) != 0 ? 4 : 3));
}

// The kernel turns a clock's frequency into a fixed period. That of another event varies, and is unknown.
std::uint64_t implied_period(const perf_event_attr& event) {
  if (event.freq == 0) return event.sample_period;
  const bool is_clock = event.type == PERF_TYPE_SOFTWARE &&
                        (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK);
  return is_clock && event.sample_freq > 0 ? 1'000'000'000 / event.sample_freq : 1;
}

}  // namespace

SampleFields parse_sample(const File& file, std::string_view body) {
  Fields fields(body);
  SampleFields sample{.event = event_of_sample(file, fields)};
  const perf_event_attr& event = file.events()[sample.event].attributes;
  const auto has = [&](std::uint64_t field) { return (event.sample_type & field) != 0; };
  if (has(PERF_SAMPLE_IDENTIFIER)) fields.next();
  if (has(PERF_SAMPLE_IP)) sample.ip = fields.next();
  if (has(PERF_SAMPLE_TID)) {
    sample.pid = fields.next<std::uint32_t>();
    sample.tid = fields.next<std::uint32_t>();
  }
  if (has(PERF_SAMPLE_TIME)) sample.time = fields.next();
  constexpr std::uint64_t kUnused = PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
  fields.take(std::popcount(event.sample_type & kUnused), kWord);
  sample.period = has(PERF_SAMPLE_PERIOD) ? fields.next() : implied_period(event);
  if (has(PERF_SAMPLE_READ)) skip_counter_values(fields, event.read_format);
  if (has(PERF_SAMPLE_CALLCHAIN)) sample.call_chain = fields.take(fields.next(), kWord);
  if (has(PERF_SAMPLE_RAW)) fields.take(fields.next<std::uint32_t>());
  if (has(PERF_SAMPLE_BRANCH_STACK)) skip_branches(fields, event.branch_sample_type);
  if (const std::uint64_t abi = has(PERF_SAMPLE_REGS_USER) ? fields.next() : 0; abi != PERF_SAMPLE_REGS_ABI_NONE) {
    const std::string_view registers = fields.take(std::popcount(event.sample_regs_user), kWord);
    if (abi == PERF_SAMPLE_REGS_ABI_64) sample.user_registers = registers;
  }
  if (has(PERF_SAMPLE_STACK_USER)) {
    sample.user_stack = fields.take(fields.next());
    if (!sample.user_stack.empty()) sample.user_stack = sample.user_stack.substr(0, fields.next());
  }
  return sample;
}

std::uint64_t time_of(const File& file, const Record& record) {
  if (record.header.type == PERF_RECORD_SAMPLE) return parse_sample(file, record.body).time;
  if (file.events().empty() || file.events().front().attributes.sample_id_all == 0) return 0;
  std::uint64_t type = file.events().front().attributes.sample_type;
  if ((type & PERF_SAMPLE_IDENTIFIER) != 0) {
    type = file.events()[file.event_with_id(word_from_end(record.body, 0))].attributes.sample_type;
  }
  constexpr std::uint64_t kAfterTime =
      PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
  return (type & PERF_SAMPLE_TIME) != 0 ? word_from_end(record.body, std::popcount(type & kAfterTime)) : 0;
}

}  // namespace whyslow::formats::perf
