#include "workflows/measure/settings/settings.h"

#include <random>

#include "support/failure.h"
#include "support/text.h"
#include "tests/workflows/measure/comparing.h"
#include "workflows/measure/settings/command_line.h"

namespace whyslow {
namespace {

TEST(TypedValues, AreReadInAnyUsualForm) {
  for (const char* text : {"90", "90s", "1.5m", "1,5 MIN", " 90000ms\r"}) EXPECT_EQ(parse_duration(text).count(), 90);
  for (const char* text : {"2.5%", "2,5 %"}) EXPECT_EQ(parse_threshold(text), 0.025);
  EXPECT_THAT(parse_kinds("CPU, alloc"), ElementsAre(ProfileKind::cpu, ProfileKind::alloc));
  EXPECT_THAT(parse_parameter("n = 1, 2,,1").values, ElementsAre("1", "2"));
}

TEST(TypedValues, AreRefusedWhenAmbiguous) {
  for (const char* text : {"1,500ms", "-1s", "", "1d", "inf"}) EXPECT_THROW(parse_duration(text), Failure) << text;
  for (const char* text : {"2", "0.02", "%"}) EXPECT_THROW(parse_threshold(text), Failure) << text;
  for (const char* text : {"n", "n=", "=1"}) EXPECT_THROW(parse_parameter(text), Failure) << text;
}

TEST(CommandLines, AreSplitAsAShellWould) {
  EXPECT_THAT(parse_command(R"(a 'b c'"d\"e\f" g\ h '' '$x' i#j)"),
              ElementsAre("a", R"(b cd"e\f)", "g h", "", "$x", "i#j"));
  EXPECT_THAT(parse_command("a \\\n  b"), ElementsAre("a", "b"));
  EXPECT_THAT(parse_command("N=1 ./bench"), ElementsAre("env", "N=1", "./bench"));
  for (const char* line : {"a | b", "a > b", "a \"$B\"", "a *.txt", "~/a"})
    EXPECT_EQ(parse_command(line), launch::shell(line));
  EXPECT_THROW(parse_command("a 'b"), Failure);
}

std::string awkward_text(std::mt19937& random) {
  constexpr std::string_view kLetters = "a '\"\\$`;*#{}\n\xff";
  std::string text(1 + random() % 6, ' ');
  for (char& letter : text) letter = kLetters[random() % kLetters.size()];
  return text;
}

TEST(CommandLines, SurviveQuoting) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<std::string> words{"run", awkward_text(random), awkward_text(random)};
    EXPECT_EQ(parse_command(shell_line(words)), words);
  }
}

TEST(Parameters, StayTextInAScriptHoweverTheyAreQuoted) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const std::string value = awkward_text(random);
    const Benchmark filled = with_values({.setup = R"(v=x; printf '%s|' {v} "<{v}>" '<{v}>' ${v})"}, {{"v", value}});
    EXPECT_EQ(launch::capture({launch::shell(filled.setup)}).output, replace_all("@|<@>|<@>|x|", "@", value));
  }
}

}  // namespace
}  // namespace whyslow
