#include <fmt/core.h>

#include <map>
#include <random>

#include "tests/collectors/formats/fuzz/exercise.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

Profile random_profile(std::mt19937& random) {
  constexpr std::array<std::string_view, 12> kNames{"main",  "a;b", "two\nlines",   "worker 1", "# x", "[T; 4]",
                                                    "é\"\\", "a:b", "f(int) const", "7",        "//",  "[kernel]"};
  const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  Profile profile({{"cpu", "widgets"}, {"waits", "count"}}, below(2));
  for (std::uint32_t samples = 1 + below(30); samples > 0; --samples) {
    StackId stack = StackId::root;
    StringId module{};
    for (std::uint32_t depth = below(6); depth > 0; --depth) {
      const bool inlined = stack != StackId::root && below(3) == 0;
      if (!inlined) module = profile.intern(below(2) == 0 ? "/lib/a.so" : "");
      const StringId name = profile.intern(kNames[below(kNames.size())]);
      const StringId file = profile.intern(below(2) == 0 ? "a.cpp" : "");
      stack = profile.push(stack, profile.intern(Frame{name, file, module, below(3), below(2), inlined}));
    }
    const LabelsId labels = profile.with_label(LabelsId::none, "run", below(2) == 0 ? "" : std::to_string(below(3)));
    profile.add({stack, labels}, {{1 + below(1000) / 8.0, 1.0 + below(5)}});
  }
  return profile;
}

// Everything in a profile, whatever its ids.
std::map<std::string, std::vector<double>> contents(const Profile& profile) {
  std::map<std::string, std::vector<double>> samples;
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    std::string key(profile.label(profile.samples()[at].labels, "run"));
    for (const FrameId id : profile.frames_of(profile.samples()[at].stack)) {
      const Frame& frame = profile.frame(id);
      key += fmt::format("|{},{},{},{},{},{}", profile.text(frame.function), profile.text(frame.file),
                         profile.text(frame.module), frame.line, frame.start_line, frame.inlined);
    }
    samples[key] = {profile.value(at, 0), profile.value(at, 1)};
  }
  return samples;
}

TEST(RoundTrip, RandomProfilesSurviveEveryWriter) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Profile profile = random_profile(random);
    const Profile from_pprof = parse(to_pprof(profile)).profile;
    ASSERT_EQ(contents(from_pprof), contents(profile));
    ASSERT_EQ(from_pprof.types(), profile.types());
    ASSERT_EQ(from_pprof.default_type(), profile.default_type());
    const std::string folded = to_folded(profile);
    ASSERT_EQ(parse(folded).profile.total(), profile.total()) << folded;
    ASSERT_EQ(parse(to_speedscope(profile, "title")).profile.total(), profile.total());
  }
}

TEST(RoundTrip, AProfileWithoutSamplesIsValidPprof) {
  EXPECT_THAT(parse(to_pprof(Profile({SampleType{"wait", "nanoseconds"}}))).profile.types(),
              ElementsAre(SampleType{"wait", "nanoseconds"}));
}

TEST(RoundTrip, FractionalSecondsBecomeNanosecondsInPprof) {
  Profile profile({SampleType{"time", "seconds"}});
  profile.add({}, 0, 0.07);
  const Profile read = parse(to_pprof(profile)).profile;
  EXPECT_EQ(read.types()[0].unit, "nanoseconds");
  EXPECT_EQ(read.total(), 70e6);
}

TEST(Damage, EveryFixtureIsReadOrRefusedAfterRandomEdits) {
  std::mt19937 random(2);
  int read = 0;
  int refused = 0;
  for (const auto& entry : fs::directory_iterator(testing::source_path("tests/collectors/formats/fixtures"))) {
    if (entry.is_directory()) continue;
    Input input = open_input(entry.path());
    const std::string whole(input.peek(1 << 20));
    exercise(whole);
    for (int trial = 0; trial < 40; ++trial) {
      std::string bytes = whole;
      for (int edit = 0; edit <= trial % 3; ++edit) bytes[random() % bytes.size()] = static_cast<char>(random());
      ++(exercise(trial % 8 == 0 ? bytes.substr(0, random() % bytes.size()) : bytes) ? read : refused);
    }
  }
  EXPECT_GT(read, 20);
  EXPECT_GT(refused, 20);
}

}  // namespace
}  // namespace whyslow::formats
