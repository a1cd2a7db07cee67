#include <linux/perf_event.h>

#include "collectors/formats/perf_file.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

using std::uint32_t;
using std::uint64_t;

std::string perf_record(uint32_t type, const std::string& body) {
  return bytes_of(perf_event_header{type, PERF_RECORD_MISC_USER, static_cast<std::uint16_t>(8 + body.size())}) + body;
}

// The start of what `perf record -o -` writes.
std::string perf_stream() {
  perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_CPU_CLOCK};
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
  event.sample_id_all = 1;
  return "PERFILE2" + bytes_of(uint64_t{16}) + perf_record(64, bytes_of(event));
}

std::string perf_sample(uint32_t pid, uint64_t time, uint64_t period) {
  return perf_record(PERF_RECORD_SAMPLE, bytes_of(uint64_t{0x1800}, pid, pid, time, period));
}

std::string perf_mapping(uint32_t pid, uint64_t time, std::string path) {
  path.resize(16);
  return perf_record(PERF_RECORD_MMAP,
                     bytes_of(pid, pid, std::array<uint64_t, 3>{0x1000, 0x1000, 0}) + path + bytes_of(pid, pid, time));
}

TEST(PerfData, RecordsApplyInTheOrderOfTheirTimes) {
  const std::string round = perf_record(perf::kFinishedRound, "");
  const std::string fork = perf_record(PERF_RECORD_FORK, bytes_of(8, 7, 8, 7, uint64_t{25}, 8, 8, uint64_t{25}));
  EXPECT_EQ(
      as_folded(perf_stream() + perf_sample(7, 20, 1) + round + perf_mapping(7, 30, "/gone/second") +
                perf_sample(7, 40, 2) + perf_sample(8, 50, 4) + perf_mapping(7, 10, "/gone/first") + fork + round),
      ":7;[first] 1\n:7;[second] 2\n:8;[first] 4\n");
}

TEST(PerfData, LostRecordsAreReported) {
  const std::string lost = perf_record(PERF_RECORD_LOST, bytes_of(uint64_t{0}, uint64_t{12}));
  EXPECT_THAT(parse(perf_stream() + perf_sample(7, 1, 1) + lost).notes, ElementsAre(HasSubstr("lost 12 records")));
}

TEST(PerfData, AClockWithoutPeriodsWeighsItsInterval) {
  perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_CPU_CLOCK};
  event.sample_type = PERF_SAMPLE_IP;
  event.freq = 1;
  event.sample_freq = 4000;
  const std::string stream = "PERFILE2" + bytes_of(uint64_t{16}) + perf_record(64, bytes_of(event));
  EXPECT_EQ(parse(stream + perf_record(PERF_RECORD_SAMPLE, bytes_of(uint64_t{0x1800}))).profile.total(), 250'000);
}

TEST(PerfData, OneEventOnSeveralKindsOfCoreAddsUp) {
  std::string events = "PERFILE2" + bytes_of(uint64_t{16});
  std::string names = bytes_of(uint64_t{12}, uint32_t{2}, uint32_t{0});
  std::string samples;
  for (const uint64_t core : {4, 8}) {
    perf_event_attr event{.type = PERF_TYPE_HARDWARE, .size = sizeof event, .config = core << PERF_PMU_TYPE_SHIFT};
    event.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
    events += perf_record(64, bytes_of(event, core));
    names += bytes_of(uint32_t{0}, uint32_t{16}) + (core == 4 ? "cpu_core/cycles/" : "cpu_atom/cycles/");
    samples += perf_record(PERF_RECORD_SAMPLE, bytes_of(core, uint64_t{0x1800}, core * 10));
  }
  const std::string named = events + perf_record(80, names) + samples;
  EXPECT_EQ(parse(events + samples).profile.total(), 120);
  EXPECT_EQ(parse(named, {.sample_type = "cycles"}).profile.total(), 120);
  EXPECT_EQ(parse(named, {.sample_type = "cpu_atom"}).profile.total(), 80);
}

TEST(PerfData, AShortBuildIdHasNoPadding) {
  constexpr std::uint16_t kHasSize = 1 << 15;
  const std::string id = "\x01\x02\x03\x04\x05\x06\x07\x08" + std::string(12, '\0') + bytes_of(uint32_t{8});
  const std::string stream = perf_stream() + bytes_of(perf_event_header{67, kHasSize, 44}, -1) + id + "/bin/app";
  Input input = memory_input(stream, "input");
  perf::File file(input);
  EXPECT_FALSE(file.next());
  EXPECT_EQ(file.build_id_of("/bin/app"), "0102030405060708");
}

TEST(PerfData, DeferredCallChainsAreRefusedAndNotLeftOut) {
  EXPECT_THAT(refusal(perf_stream() + perf_sample(7, 1, 1) + perf_record(22, bytes_of(uint64_t{1}, uint64_t{0}))),
              HasSubstr("deferred call chains"));
}

TEST(PerfData, NamesWhatIsDamaged) {
  const std::string whole = perf_stream() + perf_sample(7, 1, 1);
  EXPECT_THAT(refusal(whole.substr(0, whole.size() - 3)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(whole + perf_record(PERF_RECORD_SAMPLE, "short")), HasSubstr("damaged"));
  EXPECT_THAT(refusal(whole + bytes_of(uint64_t{9})), HasSubstr("damaged"));
  EXPECT_THAT(refusal("PERFILE2" + bytes_of(std::array<uint64_t, 12>{104})), HasSubstr("was killed"));
}

}  // namespace
}  // namespace whyslow::formats
