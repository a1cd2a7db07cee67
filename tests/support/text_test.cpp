#include "support/text.h"

#include "support/columns.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

using Text = testing::FolderTest;

TEST_F(Text, QuantitiesKeepThreeDigits) {
  EXPECT_EQ(format_duration(412e6), "412 ms");
  EXPECT_EQ(format_duration(999'700), "1.00 ms");
  EXPECT_EQ(format_duration(-12'340), "-12.3 µs");
  EXPECT_EQ(format_bytes(64), "64 B");
  EXPECT_EQ(format_count(2.1e6), "2.10 M");
}

TEST_F(Text, ControlCharactersNeverReachTheTerminal) {
  EXPECT_EQ(printable("\x1b[31mred\x1b[0m\x1b]0;title\a\xc2\x9bé"), "red ]0;title  é");
}

TEST_F(Text, WideCharactersTakeTwoColumnsAndAccentsNone) {
  EXPECT_EQ(count_columns("解析e\u0301\xff"), 6U);
  EXPECT_EQ(count_columns("🐢\t\u0085"), 4U);
  EXPECT_EQ(shorten_to("größer", 4), "grö…");
  EXPECT_EQ(shorten_to("解析する", 8), "解析する");
  EXPECT_EQ(shorten_to("解析する", 6), "解析…");
}

TEST_F(Text, ShellLineGivesTheSameWordsBack) {
  const std::vector<std::string> words{"printf", "<%s>", "it's", "", "$HOME `id`", "a\nb"};
  EXPECT_EQ(sh(shell_line(words)), "<it's><><$HOME `id`><a\nb>");
}

}  // namespace
}  // namespace whyslow
