#include <map>
#include <random>

#include "collectors/formats/limits.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

std::string folded_with_leaf(std::string_view name, double value, const std::string& unit = "count") {
  Profile profile({SampleType{"samples", unit}});
  profile.add({profile.push(StackId::root, profile.intern(Frame{.function = profile.intern(name)}))}, 0, value);
  return to_folded(profile);
}

TEST(Folded, AddsRepeatedStacksAndSortsThem) {
  EXPECT_EQ(as_folded("b 1\na;c 2\na 3\na;c 4\nb 1\na;c 1"), "a 3\na;c 7\nb 2\n");
}

TEST(Folded, WritesManyRandomStacksSortedAndInPieces) {
  std::mt19937 random(1);
  std::map<std::string, int> counts;
  std::string text;
  for (int line = 0; line < 30'000; ++line) {
    std::string stack = "main";
    for (auto depth = random() % 16; depth > 0; --depth) (stack += ';') += static_cast<char>('a' + random() % 5);
    ++counts[stack];
    text += stack + " 1\n";
  }
  std::string expected;
  for (const auto& [stack, count] : counts) expected += stack + ' ' + std::to_string(count) + '\n';
  std::string written;
  int pieces = 0;
  write_folded(parse(text).profile, [&](std::string_view piece) {
    written += piece;
    ++pieces;
  });
  EXPECT_TRUE(written == expected);
  EXPECT_GT(pieces, 1);
}

TEST(Folded, ALineThatOnlyBeginsLikeTheLastOneIsAnotherStack) {
  EXPECT_EQ(as_folded("a;bc;d 1\na;b 2\na;bc 3\nab;c 4\n"), "a;b 2\na;bc 3\na;bc;d 1\nab;c 4\n");
}

TEST(Folded, ReadsTheSameHoweverItWasSaved) {
  using namespace std::string_view_literals;
  for (const std::string_view text :
       {"a;b 1.5\r\nc 2\r\n"sv, "a;b 1.5\rc 2\r"sv,
        "\xef\xbb\xbf"
        "a;b 1.5\nc 2"sv,
        "a;b\t1.5\nc\t2\n"sv, "\n  a; b   1,5  \n\n\nc 2\n"sv, "My profile\na;b 15e-1\nc +2\n"sv}) {
    EXPECT_EQ(as_folded(text), "a;b 1.5\nc 2\n") << text;
  }
  EXPECT_EQ(as_folded("\xff\xfe"
                      "a\0;\0\xe9\0 \0"
                      "7\0\r\0\n\0"sv),
            "a;é 7\n");
}

TEST(Folded, CommasAreReadOrCalledAmbiguous) {
  EXPECT_EQ(as_folded("a 1,234,567\nb 1.234,5\nc 0,125\nd 1,234.5\n"), "a 1234567\nb 1234.5\nc 0.125\nd 1234.5\n");
  EXPECT_THAT(refusal("a;b 1\na;c 1,234\n"), AllOf(HasSubstr("input, line 2"), HasSubstr("'1,234'")));
}

TEST(Folded, CommentsAreNotStacksEvenWithANumber) {
  const ProfileFile file = parse("# interval: 100\n// run 2\n#private;leaf 3\n# duration: 23873\n");
  EXPECT_EQ(file.profile.total(), 3);
  EXPECT_TRUE(file.notes.empty());
}

TEST(Folded, CountsSkippedLines) {
  EXPECT_THAT(parse("a;b 1\nno count\na;c 2\nnor here\n").notes,
              ElementsAre(AllOf(HasSubstr("skipped 2 lines"), HasSubstr("line 2"))));
}

TEST(Folded, TwoCountsOnEveryLineAreBeforeAndAfter) {
  const ProfileFile file = parse("a;b 1 10\na 2 0\n");
  EXPECT_TRUE(file.two_columns);
  EXPECT_EQ(file.profile.total(0), 3);
  EXPECT_EQ(file.profile.total(), 10);
  EXPECT_EQ(as_folded("a;b 1 10\n", {.sample_type = "before"}), "a;b 1\n");
}

TEST(Folded, ATitleOrACutDoesNotHideTheSecondColumn) {
  EXPECT_EQ(as_folded("Results of run 2\na;b 1 10\n"), "a;b 10\n");
  EXPECT_THAT(refusal("a 1 1\nb 1 1\nc 1 1\nd 1"), HasSubstr("line 4: this line has one count"));
}

TEST(Folded, ANameMayEndInANumber) {
  EXPECT_EQ(as_folded("main;worker 1 25\nmain 5\n"), "main 5\nmain;worker 1 25\n");
  EXPECT_FALSE(parse("main.py 3;util.py 12 25\n").two_columns);
  EXPECT_FALSE(parse(folded_with_leaf("worker 1", 25)).two_columns);
}

TEST(Folded, ARustArrayTypeIsOneFrame) {
  EXPECT_EQ(as_folded("main;<[u8; 4]>::eq;leaf 2\n"), "main;<[u8: 4]>::eq;leaf 2\n");
}

TEST(Folded, NamesCannotBreakTheOutput) {
  EXPECT_EQ(folded_with_leaf("Lfoo;.bar\nbaz 9\r", 2), "Lfoo:.bar baz_9 2\n");
  EXPECT_EQ(folded_with_leaf("", 2), "[unknown] 2\n");
  EXPECT_EQ(parse(folded_with_leaf("# not a comment", 2)).profile.total(), 2);
}

// This test and the next come from the fuzzer.
TEST(Folded, AStackThatLooksLikeATitleSurvivesBeingWritten) {
  EXPECT_EQ(parse(as_folded("main;worker 1 2\nGC thread 4\n")).profile.total(), 6);
}

TEST(Recognition, TellsFoldedStacksFromPerfScript) {
  EXPECT_EQ(parse("process 12 python: a.py --size=3;main 40\n").format, "folded");
  EXPECT_EQ(parse("app 35 21.92: spin+0xbd;leaf 40\n").format, "folded");
  EXPECT_EQ(parse("  app 35 [000] 21.92: raw_syscalls:sys_exit: NR 1 = 40\n").format, "perf script");
}

TEST(Folded, WritesPlainDecimals) {
  EXPECT_EQ(folded_with_leaf("a", 0.1 + 0.2), "a 0.3\n");
  EXPECT_EQ(folded_with_leaf("a", 1e-7), "a 0.0000001\n");
  EXPECT_EQ(folded_with_leaf("a", 240290000000001), "a 240290000000001\n");
  EXPECT_EQ(folded_with_leaf("a", 1234.6, "nanoseconds"), "a 1235\n");
}

TEST(Folded, ALastCountWithoutALineEndIsNotTakenOnTrust) {
  EXPECT_THAT(parse("a;b 10\na;c 12").notes, ElementsAre(HasSubstr("line 2 has no line end")));
  EXPECT_THAT(refusal(repeated("a;b 12345\n", 500).substr(0, 4096)), HasSubstr("cut short"));
}

TEST(Folded, SaysWhereItWasCut) {
  EXPECT_THAT(refusal("a;b 1\na;b;c"), AllOf(HasSubstr("input, line 2"), HasSubstr("cut short")));
}

TEST(Folded, RefusesInputPastTheLimits) {
  EXPECT_EQ(parse(repeated("f;", limit::kStackDepth - 1) + "f 1\n").profile.stack_count(), limit::kStackDepth + 1);
  EXPECT_THAT(refusal(repeated("f;", limit::kStackDepth) + "f 1\n"), HasSubstr("deeper than the limit"));
  EXPECT_THAT(refusal("a;" + std::string(limit::kRecordBytes, 'x') + " 1\n"), HasSubstr("longer than the limit"));
  EXPECT_THAT(refusal("a;b 1e308\na;b 1e308\n"), HasSubstr("past the limit"));
}

TEST(Recognition, SaysWhatIsNotAProfile) {
  EXPECT_THAT(refusal(" \n"), HasSubstr("input is empty"));
  for (const std::string_view text : {"Dear reader,\nthis is page 3\nof a letter.\n", "{\"a\": 1}",
                                      "\x7f"
                                      "ELF\2\1\1",
                                      "<svg>\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("not a profile in a known format")) << text;
  }
}

TEST(Filters, FocusIgnoreAndThread) {
  constexpr std::string_view kText = "t1;main;parse 1\nt1;main;parse;(*T).lock 2\nt2;main;t1 4\n";
  EXPECT_EQ(parse(kText, {.focus = "^pars"}).profile.total(), 3);
  EXPECT_EQ(parse(kText, {.focus = "parse", .ignore = "lock$"}).profile.total(), 1);
  EXPECT_EQ(parse(kText, {.focus = "(*T).lock"}).profile.total(), 2);
  EXPECT_EQ(parse(kText, {.thread = "t1"}).profile.total(), 3);
  EXPECT_THAT(refusal(kText, {.ignore = "pars("}), HasSubstr("--ignore 'pars('"));
  EXPECT_THAT(refusal(kText, {.sample_type = "cycles"}), HasSubstr("It has: samples"));
}

TEST(Order, EqualStacksMergeOnlyWithTheirNeighbours) {
  const Profile profile = parse("b 1\nb 2\na 4\nb 8\n", {.keep_order = true}).profile;
  ASSERT_EQ(profile.samples().size(), 3);
  EXPECT_THAT((std::array{profile.value(0, 0), profile.value(1, 0), profile.value(2, 0)}), ElementsAre(3, 4, 8));
}

}  // namespace
}  // namespace whyslow::formats
