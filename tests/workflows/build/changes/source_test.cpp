#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "workflows/build/changes/matching.h"
#include "workflows/build/changes/patch.h"

namespace whyslow::changes {
namespace {

// Functions as "name first-last", declarations as "=names".
std::string outline_of(const std::string& path, const std::string& text) {
  const SourceFile file(path, text);
  std::string outline;
  for (const Item& item : file.items()) {
    if (item.is_function()) outline += fmt::format("{} {}-{}; ", item.name, item.first_line, item.last_line);
    if (item.kind != Item::Kind::declaration || item.names.empty()) continue;
    for (const std::string_view name : item.names) outline += fmt::format("={}", name);
    outline += "; ";
  }
  return outline;
}

TEST(Outline, OfPython) {
  EXPECT_EQ(outline_of("a.py", R"source(LIMIT = [
  1, 2]  # def no():
class Table(Base):
    size = 3 // 2
    async def find(self,
key):
        """A "text".
def no():
"""
        def inner(): pass

        return inner
def last(): return '#'
)source"),
            "=LIMIT; =size; Table.find 5-12; Table.find.inner 10-10; last 13-13; ");
}

TEST(Outline, OfJavaScript) {
  EXPECT_EQ(outline_of("a.js", R"source(const PATTERN = /[/{]\//, half = 1 / 2;
function* walk(tree) {
  if (tree) { visit(`}
`); }
}
exports.index = function named(words) { return words.map((w) => { return w; }); };
const twice = async (n) => n * 2;
class Table extends Base {
  constructor() { super(); }
  static find(key = {}) {}
}
)source"),
            "=PATTERN; walk 2-5; named 6-6; twice 7-7; Table 9-9; find 10-10; ");
  EXPECT_EQ(outline_of("a.ts", "export function first<T>(items: T[]): Promise<T> {\n}\n"), "first 1-2; ");
}

TEST(Outline, OfCpp) {
  EXPECT_EQ(outline_of("a.cpp", R"source(namespace a::b { namespace {
template <class T, int N = 2> struct alignas(64) Box : Base<T> {
 public:
  Box() : x{1}, y(2) {}
  bool operator<(const Box&) const { return "}"[0] == '}'; }
  void declared(int = 3) const;
  int x, y = f(1, 2);
};
} }
template <class T> auto Box<T>::get(int n) noexcept(true) -> std::vector<T> {  // }
  return sorted([&](int v) { return v; }, R"x(})x");
}
enum class Colour : char { red = 1, green };
using Map = std::map<int, int>;
constexpr long kSize{1'000};
std::vector<int> table(100);
Box::~Box() {})source"),
            "=Box; a::b::Box::Box 4-4; a::b::Box::operator< 5-5; =x=y; Box::get 10-12; Box::get::{lambda} 11-11; "
            "=Colour; =red; =green; =Map; =kSize; =table; Box::~Box 17-17; ");
}

TEST(Outline, OfC) {
  EXPECT_EQ(outline_of("a.c",
                       "\xef\xbb\xbf#define SIZE \\\r\n  4\r\n"
                       "typedef struct node_s { struct node_s* next; void (*free)(void*); } node;\n"
                       "EXPORT(struct node_s*) make(void)\n{\n"
                       "#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\n"
                       "static const int primes[] = {2, 3};\n"
                       "struct node_s* last(void) { return 0; }\n"),
            "=node_s=node; =next; =free; make 4-12; =primes; last 14-14; =SIZE; ");
}

TEST(Outline, MembersOfAnonymousTypesBelongToTheTypeAroundThem) {
  EXPECT_THAT(outline_of("a.cpp", "struct Object { union { struct { int mark() {} }; }; };"),
              ::testing::HasSubstr(" Object::mark 1-1"));
}

TEST(Outline, OfJava) {
  EXPECT_EQ(outline_of("A.java", R"(package p.q;
@State(Scope.Thread) public class A<T> extends B implements C {
  static { init(); }
  @Param({"1"}) int size = 4;
  A() {}
  @Benchmark public <U> int run(U u) throws E, F {
    return list.map(x -> { return x; });
  }
  enum Kind { ONE, TWO; int rank() { return 1; } }
})"),
            "=A; =size; p.q.A.<init> 5-5; p.q.A.run 6-8; =Kind; =ONE=TWO; p.q.A$Kind.rank 9-9; ");
}

TEST(Outline, TakesTheKeywordsOfOtherPlacesAsNames) {
  EXPECT_EQ(outline_of("A.java", "class A { Event[][] events = {}; int old[]; Event[] all() {} }"),
            "=A; =events; =old; A.all 1-1; ");
  EXPECT_EQ(outline_of("A.java", "class A { void record(int v) {} record P(int x) { int f() {} } }"),
            "=A; A.record 1-1; =P; A$P.f 1-1; ");
  EXPECT_EQ(outline_of("a.c", "int func(void) {} int mod(int a) {}"), "func 1-1; mod 1-1; ");
}

TEST(Outline, OfRustAndGo) {
  EXPECT_EQ(outline_of("a.rs",
                       "const N: usize = 3;\nimpl<'a> Show for P<'a> {\n #[inline]\n fn show<T>(&self) -> u8 { 1 }\n}"),
            "=N; =P; P::show 3-4; ");
  EXPECT_EQ(outline_of("a.rs", "fn first<T>(x: T) where T: Copy {}\nfn second() {}"), "first 1-1; second 2-2; ");
  EXPECT_EQ(outline_of("a.go", "package main\nconst n = 3\nfunc (p *P) Run(a int) (int, error) {\n}\nfunc f() {}"),
            "=n; Run 3-4; f 5-5; ");
}

TEST(Outline, OfAnyTextKeepsTokensInsideTheirItems) {
  const std::array pieces{"{",  "}",  "(",      ")",       "[",        "]",      "<",         ">",
                          ";",  "::", "=",      ",",       "f",        "\n",     "'",         "\"",
                          "/*", "*/", "\n#if ", "\n#else", "operator", "struct", "namespace", "~"};
  std::mt19937 random(1);
  for (int round = 0; round < 6000; ++round) {
    std::string text;
    for (int count = random() % 40; count > 0; --count) text.append(pieces[random() % pieces.size()]).append(" ");
    const SourceFile file(std::array{"a.cpp", "a.java", "a.rs"}[round % 3], text);
    for (const Item& item : file.items()) {
      for (const Token& token : item.tokens) ASSERT_TRUE(item.covers(token.line)) << text;
    }
  }
}

bool last_item_is_cosmetic(const std::string& before, const std::string& after) {
  const SourceFile base("a.cpp", before);
  const SourceFile head("a.cpp", after);
  const Matching matching(std::vector<FilePair>{{&base, &head}});
  return matching.is_cosmetic(matching.pair_of(head.items().back()));
}

TEST(Cosmetic, AreCommentsSpacesAndRenames) {
  EXPECT_TRUE(last_item_is_cosmetic("int f(int a){return a;}", "int f( int a ) {\n // why\n return a; }"));
  EXPECT_TRUE(
      last_item_is_cosmetic("int f(T* p){int n=*p; return n;}", "int g(T* item){int count=*item; return count;}"));
  EXPECT_TRUE(last_item_is_cosmetic("int old(int a){return a*a+1;} int f(){return old(1);}",
                                    "int now(int a){return a*a+1;} int f(){return now(1);}"));
}

TEST(Cosmetic, AreNotOtherTypesCalleesConstantsOrIndices) {
  const std::pair<const char*, const char*> edits[] = {
      {"void f(){std::unordered_map<int,int> m;}", "void f(){std::map<int,int> m;}"},
      {"void f(){Fast table;}", "void f(){Slow table;}"},
      {"int f(int a){return fast(a);}", "int f(int a){return slow(a);}"},
      {"int f(int a){return a * kSmall;}", "int f(int a){return a * kLarge;}"},
      {"void f(int i,int j){m[i][j]=0;}", "void f(int i,int j){m[j][i]=0;}"},
      {"void f(const T& t){}", "void f(const T t){}"},
      {"int f(){return 1;}", "int f(){return 2;}"},
      {"struct S{char a; long b;};", "struct S{long b; char a;};"},
  };
  for (const auto& [before, after] : edits) EXPECT_FALSE(last_item_is_cosmetic(before, after)) << after;
}

TEST(Patch, NamesFilesAsGitQuotesThem) {
  const auto files = parse_patch(
      "diff --git a/a b.c b/a b.c\n--- a/a b.c\t\n+++ b/a b.c\t\n@@ -3 +3,0 @@ x\n--- not a header\n"
      "diff --git x\n--- /dev/null\n+++ \"b/t\\t\\\"\\303.c\"\n@@ -0,0 +1,2 @@\n+a\n+b\n"
      "diff --git x\nrename from old.c\nrename to new.c\n");
  ASSERT_EQ(files.size(), 3);
  EXPECT_EQ(files[0].base_file, "a b.c");
  EXPECT_EQ(files[0].runs.at(0).base.count, 1);
  EXPECT_EQ(files[1].base_file, "");
  EXPECT_EQ(files[1].head_file, "t\t\"\303.c");
  EXPECT_EQ(files[2].head_file, "new.c");
}

}  // namespace
}  // namespace whyslow::changes
