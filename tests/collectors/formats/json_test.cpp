#include "collectors/formats/limits.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

std::string speedscope_with(const std::string& profiles) {
  return R"({"profiles": [)" + profiles + R"(], "shared": {"frames": [{"name": "a", "line": null}, {"name": "b"}]}})";
}

TEST(Speedscope, AddsProfilesInTheFirstUnitOfTime) {
  const std::string json = speedscope_with(
      R"({"type": "sampled", "name": "one", "unit": "seconds", "samples": [[0, 1], [], [0, 1]], "weights": [1, 0.25, 2]},
         {"weights": [500], "samples": [[1]], "unit": "milliseconds", "name": "two", "type": "sampled"})");
  EXPECT_EQ(as_folded(json), "[no stack] 0.25\na;b 3\nb 0.5\n");
  EXPECT_EQ(as_folded(json, {.thread = "two"}), "b 0.5\n");
}

TEST(Speedscope, ReadsNumbersInQuotes) {
  EXPECT_EQ(as_folded(speedscope_with(R"({"samples": [["0", "1"]], "weights": ["2.5"]})")), "a;b 2.5\n");
  EXPECT_THAT(refusal(speedscope_with(R"({"samples": [["a"]], "weights": [1]})")), HasSubstr("not a number"));
}

TEST(Speedscope, CountsTheTimeThatFramesAreOpen) {
  EXPECT_EQ(as_folded(speedscope_with(R"({"type": "evented", "unit": "none", "endValue": 20, "events": [
      {"type": "O", "frame": 0, "at": 1}, {"type": "O", "frame": 1, "at": 3}, {"type": "C", "frame": 1, "at": 7},
      {"type": "C", "frame": 0, "at": 8}, {"at": 17, "frame": 1, "type": "O"}]})")),
            "a 3\na;b 4\nb 3\n");
}

TEST(Speedscope, NamesWhatIsDamaged) {
  EXPECT_THAT(refusal(speedscope_with(R"({"samples": [[2]], "weights": [1]})")), HasSubstr("frame 2 is used"));
  EXPECT_THAT(refusal(speedscope_with(R"({"samples": [[0]], "weights": [1, 2]})")),
              HasSubstr("1 sample and 2 weights"));
  EXPECT_THAT(refusal(speedscope_with(R"({"events": [{"type": "C", "frame": 0, "at": 1}]})")),
              HasSubstr("closes frame 0"));
  EXPECT_THAT(refusal(R"({"profiles": [{"samples": [[0)"), AllOf(HasSubstr("input, byte 29"), HasSubstr("cut short")));
  EXPECT_THAT(refusal(R"({"profiles": [?]})"), HasSubstr("input, byte 15"));
  EXPECT_THAT(refusal(R"({"profiles": )" + repeated("[", 3 * limit::kStackDepth)), HasSubstr("nests deeper"));
}

TEST(Cpuprofile, ReadsAListOfNodes) {
  constexpr std::string_view kJson = R"json({"nodes": [
      {"id": 3, "callFrame": {"functionName": "", "url": "file:///app/x.js", "lineNumber": 4}, "parent": 2},
      {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
      {"id": 2, "callFrame": {"functionName": "f"}, "positionTicks": [{"line": 1, "ticks": 9}]}],
      "samples": [2, 3, 3, 2], "timeDeltas": [900, 10, -2, 22]})json";
  EXPECT_EQ(as_folded(kJson), "f 2\nf;(anonymous x.js:5) 2\n");
  EXPECT_EQ(as_folded(kJson, {.sample_type = "time"}), "f 10000\nf;(anonymous x.js:5) 20000\n");
}

TEST(Cpuprofile, ReadsANestedTreeWithOnlyHitCounts) {
  EXPECT_EQ(as_folded(R"json({"head": {"functionName": "(root)", "id": 1, "children": [
      {"children": [{"functionName": "g", "id": 3, "hitCount": 5}], "functionName": "f", "id": 2, "hitCount": 1}]}})json"),
            "f 1\nf;g 5\n");
}

TEST(Cpuprofile, NamesWhatIsDamaged) {
  EXPECT_THAT(refusal(R"({"nodes": [{"id": 1, "callFrame": {}}], "samples": [2]})"), HasSubstr("node 2 is used"));
  EXPECT_THAT(refusal(R"({"nodes": [{"id": 1, "callFrame": {}, "children": [1]}], "samples": [1]})"),
              HasSubstr("own ancestor"));
  EXPECT_THAT(refusal(R"({"traceEvents": [{"name": "ProfileChunk"}]})"), HasSubstr("Performance panel"));
}

}  // namespace
}  // namespace whyslow::formats
