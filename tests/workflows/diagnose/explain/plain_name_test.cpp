#include "workflows/diagnose/explain/plain_name.h"

#include <gmock/gmock.h>

namespace whyslow::explain {
namespace {

TEST(PlainNames, SurviveWhatCompilersAndToolsAdd) {
  const std::map<std::string, std::string> names{
      {"Table<int>::find", "Table::find"},
      {"sort_rows::{lambda}", "sort_rows"},
      {"run(int)::{lambda(int)#2}::operator()(int) const", "run"},
      {"(anonymous namespace)::scan(char const*)", "scan"},
      {"Key::operator<", "Key::operator<"},
      {"Hash<Key>::operator()", "Hash::operator()"},
      {"parse.isra.0", "parse"},
      {"app.Parser.lambda$next$0", "app.Parser.next"},
      {"app.Parser.<init>", "app.Parser.<init>"},
      {"main.(*Store).Get", "main.(*Store).Get"},
      {"<module>", "<module>"},
  };
  for (const auto& [name, plain] : names) EXPECT_EQ(plain_name(name), plain);
}

TEST(PlainNames, LeaveOutVersionsAndClosures) {
  EXPECT_EQ(plain_name("fmt::v7::detail::append"), plain_name("fmt::v10_1::detail::append"));
  EXPECT_EQ(plain_name("absl::lts_20230125::Mutex::Lock"), "absl::Mutex::Lock");
  EXPECT_EQ(plain_name("nlohmann::json_abi_v3_11_2::detail::lexer::scan"), "nlohmann::detail::lexer::scan");
  EXPECT_EQ(plain_name("Table.find.<listcomp>"), "Table.find");
  EXPECT_EQ(plain_name("example.com/words.Index.func1"), "example.com/words.Index");
  EXPECT_EQ(plain_name("words::index::{{closure}}"), "words::index");
}

}  // namespace
}  // namespace whyslow::explain
