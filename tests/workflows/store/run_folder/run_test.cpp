#include "workflows/store/run_folder/run.h"

#include <cmath>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/text.h"
#include "support/utc.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/result_json.h"

namespace whyslow {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

// With one of every part.
Result full_result() {
  const Finding finding{.function = "lex",
                        .line = 84,
                        .changed = Changed::code,
                        .cause = Cause{"a.h", 3, "abc"},
                        .kind = Mechanism::gc,
                        .delta = 131e6,
                        .interval = {1, 2},
                        .stack = {"main", "lex"},
                        .head_lines = {{"a.h", 4, "x++", 2}}};
  Result result = start_result("bisect", "whyslow bisect");
  result.sides = {{.name = "base", .commit = "abc", .uncommitted = true}};
  result.shard = Shard{2, 3};
  result.growth = {{.parameter = "n", .base = {.points = {{1, 2}}}}};
  result.culprits = {{{.commit = "abc", .untested = {"def"}}}};
  result.cases = {
      {.name = "parse \"\x01\xff",
       .params = {{"n", "1"}},
       .phase = "load",
       .base = SideScores{.median = 0.1, .samples = {0.1, 1e-300}, .modes = {{0.1, 1}}, .usage = {{"cpu_time", 5}}},
       .head = SideScores{.status = Status::timeout},
       .improvement = -0.36,
       .interval = std::array<double, 2>{-INFINITY, -0.33},
       .verdict = Verdict::failed,
       .explanation = {.findings = {finding}, .unexplained = 0.12, .renames = {{"a", "b"}}},
       .profiles = {{.kind = ProfileKind::alloc, .side = kHead, .quality = {.samples = 7}, .locks = {{"m"}}}}}};
  return result;
}

TEST(ResultJson, ReadsBackAsWritten) {
  const std::string json = to_json(full_result());
  const Result read = parse_result(json, "file");
  EXPECT_EQ(to_json(read), json);
  const Case& entry = read.cases.at(0);
  EXPECT_EQ(entry.name, "parse \"\x01\ufffd");
  EXPECT_THAT(entry.base.value_or(SideScores()).usage, ElementsAre(Pair("cpu_time", 5)));
  EXPECT_EQ(entry.interval, full_result().cases[0].interval);
  EXPECT_THAT(json, HasSubstr("\"median\": null"));
}

// Files like this one exist, so it must open in every release.
TEST(ResultJson, ReadsTheLeastAndIgnoresUnknownFields) {
  const Result result = parse_result(R"({"schema": 1, "later": [1], "cases": [{"name": "a", "better": "higher",
    "head": {"status": "ok", "median": 561e6, "samples": [560e6, 562e6], "later": {}}, "verdict": "regressed",
    "findings": [{"function": "f", "cause": null, "kind": "alloc", "changed": "source"}]}]})",
                                     "file");
  EXPECT_EQ(result.cases.at(0).head.value_or(SideScores()).median, 561e6);
  EXPECT_EQ(result.cases.at(0).better, Better::higher);
  EXPECT_EQ(result.cases.at(0).explanation.findings.at(0).kind, Mechanism::alloc);
}

TEST(ResultJson, NamesDamageAndNewerVersions) {
  for (const auto& example : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"schema": 2, "cases": 5})", "newer whyslow (schema 2"},
           {R"({"cases": []})", "whyslow did not write it"},
           {R"({"schema": 1})", "at cases: this field is missing"},
           {R"({"schema": 1, "cases": [{"name": "a", "interval": [1]}]})", "at cases[0].interval: expected 2 numbers"},
           {R"({"schema": 1, "cases": [{"name": "a", "verdict": "fine"}]})", "unknown value 'fine'"},
           {R"({"schema": 1, "cases": [], "shard": {"index": 1e30, "count": 2}})", "whole number"},
           {R"({"schema": 1, "cases": []} {})", "more text follows"},
           {"{\"schema\": 1,\n\"cases\": [", "file, line 2: the JSON ends too early"},
           {"", "cut short"}}) {
    EXPECT_THAT([&] { parse_result(example.first, "file"); }, ThrowsMessage<Failure>(HasSubstr(example.second)));
  }
}

TEST(StoredNames, NeverChange) {
  EXPECT_EQ(fingerprint("foobar"), "85944171f73967e8");
  EXPECT_EQ(to_utc("2019-12-06T01:36:53.25+09:00"), "2019-12-05T16:36:53Z");
  EXPECT_EQ(to_utc("2019-12-06 01:36:53"), "2019-12-06T01:36:53Z");
  EXPECT_EQ(to_utc("12/06/19"), std::nullopt);
}

TEST(CaseFolders, AreSafeAndDistinct) {
  whyslow::Run run;
  for (const std::string& name :
       std::vector<std::string>{"BM_Map<int>/8", "bm_map<int>:8", "../../x y", "..", std::string(300, 'n')}) {
    run.captures[run.result.cases.size()] = {};
    run.result.cases.push_back({.name = name});
  }
  auto folders = case_folders(run);
  EXPECT_EQ(folders[0], "cases/BM_Map_int_8");
  EXPECT_EQ(folders[1], "cases/bm_map_int_8-2");
  EXPECT_EQ(folders[2], "cases/x_y");
  EXPECT_THAT(folders[3].string(), ::testing::StartsWith("cases/case-"));
  EXPECT_LT(folders[4].string().size(), 100);
}

using RunFolder = testing::FolderTest;

TEST_F(RunFolder, OpensWholeElsewhere) {
  whyslow::Run run{{.subcommand = "diagnose", .cases = {{.name = "a"}, {.name = "a", .metric = "p99"}}}};
  Capture wall{.profile = Profile({sample_type::wall}), .quality = {.backend = "timer"}, .locks = {{"m", "mutex", 3}}};
  Profile& profile = wall.profile;
  profile.push(StackId::root, profile.intern(Frame{profile.intern("never sampled")}));
  const Sample sample{profile.push(StackId::root, profile.intern(Frame{.function = profile.intern("main"), .line = 7})),
                      profile.with_label(LabelsId::none, label::state, "sleep")};
  profile.add(sample, 0, 2.5);
  wall.timeline = {{"worker", {{1, 2, sample}}}};
  run.captures[0].base[ProfileKind::wall] = wall;
  run.captures[0].head[ProfileKind::alloc] = Capture{.profile = Profile(), .quality = {.unavailable = "static"}};
  RunFolderWriter writer(folder / "out");
  list_captures(run);
  save_captures(writer, run);
  save_result(writer, run.result);
  writer.commit(run.result);
  sh("mkdir copy; cp -r out/* copy");

  whyslow::Run read = read_run(folder / "copy");
  const Capture& loaded = read.captures[0].base.at(ProfileKind::wall);
  EXPECT_EQ(loaded.profile.total(), 2.5);
  EXPECT_EQ(loaded.locks.at(0).waits, 3);
  const Sample spanned = loaded.timeline.at(0).spans.at(0).sample;
  EXPECT_EQ(spanned.stack, loaded.profile.samples().at(0).stack);
  EXPECT_EQ(loaded.profile.label(spanned.labels, label::state), "sleep");
  EXPECT_EQ(read.captures[0].head.at(ProfileKind::alloc).quality.unavailable, "static");

  const auto reading = [&] { read_run(folder / "copy"); };
  sh("rm copy/base/wall.pb.gz");
  EXPECT_THAT(reading, ThrowsMessage<Failure>(HasSubstr("base/wall.pb.gz is missing")));
  sh("sed -i 's|base/wall.pb|../out/base/wall.pb|' copy/result.json");
  EXPECT_THAT(reading, ThrowsMessage<Failure>(HasSubstr("outside its folder")));
}

TEST_F(RunFolder, RealResultsFollowThePublishedSchema) {
  write_file(folder / "full.json", to_json(full_result()));
  write_file(folder / "wrong.json", replace_all(to_json(full_result()), "\"trips_gate\"", "\"undocumented\""));
  const std::string whyslow = shell_line(std::vector<std::string>{testing::whyslow_program()});
  const std::string validate = shell_line(std::vector<std::string>{
      "/usr/bin/python3", testing::source_path("tests/workflows/store/run_folder/validate.py")});
  fs::copy(testing::source_path("tests/collectors/results/fixtures/go.txt"), folder.path());
  sh(whyslow + " results go.txt > results.json");
  sh(whyslow + " compare go.txt go.txt -o saved || test $? = 3");
  sh(whyslow + " profile -o profiled -- sleep 0.02");
  sh(whyslow + " diagnose --base-cmd 'sleep 0.01' --head-cmd 'sleep 0.1' --runs 6 --kind wall -o diagnosed");
  sh(validate + " full.json results.json saved/result.json profiled/result.json diagnosed/result.json");
  EXPECT_THAT(sh(validate + " wrong.json 2>&1 || true"), HasSubstr("'undocumented' was unexpected"));
}

}  // namespace
}  // namespace whyslow
