#include "collectors/symbols/names.h"

#include <gmock/gmock.h>

#include <random>

#include "collectors/symbols/symbolizer.h"

namespace whyslow::symbols {
namespace {

TEST(FunctionName, OfAVeryLongSymbol) {
  std::string arguments;
  for (int count = 0; count < 800; ++count) arguments += "8SomeType";
  EXPECT_EQ(function_name("_Z6crunchIJ" + arguments + "EEvv"), "crunch");
  const std::string deepest = "_Z1fI" + std::string(9'900, 'P') + "iEvv";
  EXPECT_EQ(function_name(deepest), deepest);
}

TEST(FunctionName, OfSymbols) {
  const std::pair<const char*, const char*> cases[] = {
      {"main", "main"},
      {"parse.isra.0.cold", "parse"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"_ZN5Lexer10next_tokenEv.constprop.0", "Lexer::next_token"},
      {"_ZN12_GLOBAL__N_14workEi", "work"},
      {"_Z4nameB5cxx11v", "name"},
      {"_Z4workILm3EEvv", "work<3>"},
      {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back"},
      {"_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6substrEmm", "std::string::substr"},
      {"_ZZNK4Pool3runEiENKUlvE0_clEv", "Pool::run::{lambda}"},
      {"_ZZ4mainENK3$_0clEi", "main::{lambda}"},
      {"_Znam", "operator new[]"},
      {"_ZdlPvm", "operator delete"},
      {"_ZlsIiEvR3OutT_", "operator<< <int>"},
      {"_ZNK3PtrIiEptEv", "Ptr<int>::operator->"},
      {"_ZNK4FlagcvbEv", "Flag::operator bool"},
      {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"},
      {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
      {"_Znonsense", "_Znonsense"},
  };
  for (const auto& [symbol, name] : cases) EXPECT_EQ(function_name(symbol), name) << symbol;
}

TEST(FunctionName, WithoutTemplateArguments) {
  EXPECT_EQ(without_template_arguments("Table<int, 4>::find<char>"), "Table::find");
  EXPECT_EQ(without_template_arguments("Out::operator<<"), "Out::operator<<");
  EXPECT_EQ(without_template_arguments("<T as Trait>::run"), "<T as Trait>::run");
  EXPECT_EQ(without_template_arguments("com.example.Parser.<init>"), "com.example.Parser.<init>");
}

TEST(FunctionName, AnyTextEndsAndKeepsItsFirstWord) {
  const std::array<std::string_view, 14> pieces{"<", ">", "(",        ")", "::", "{", "}",
                                                "[", "]", "operator", " ", ",",  "x", "1"};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string name = "first::";
    for (int count = random() % 12; count > 0; --count) name += pieces[random() % pieces.size()];
    EXPECT_THAT(simplified_name(name), ::testing::StartsWith("first::")) << name;
  }
}

TEST(PerfMap, TheLastEntryWinsAndBadLinesAreSkipped) {
  const std::string map = "1000 20 old code\r\nnonsense\n0x1010 0x8 JS:*new code a.js:1\n2000 10 torn";
  EXPECT_THAT(resolve_perf_map(map, std::vector<std::uint64_t>{0x1000, 0x1010, 0x1018, 0x1020, 0x200f}),
              ::testing::ElementsAre("old code", "JS:*new code a.js:1", "old code", "", "torn"));
}

}  // namespace
}  // namespace whyslow::symbols
