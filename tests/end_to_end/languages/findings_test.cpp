#include "support/text.h"
#include "tests/end_to_end/languages/toolchains.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::testing {
namespace {

// A project as `whyslow init` finds it. In its library, `score` and `is_keyword` can each get slower.
struct Project {
  std::string language;
  std::string tool;
  std::map<std::string, std::string> files;
  std::string library;
  std::array<std::string, 2> computation, allocation;  // What stands for ROUNDS and for KEYWORD on each side.
};

void PrintTo(const Project& project, std::ostream* stream) { *stream << project.language; }

const Project kProjects[] = {
    {"Python",
     python() + " -V",
     {{"bench.py", "import words\nprint(sum(words.index() for _ in range(6)))\n"}, {"words.py", R"(def checksum(word):
    total = 7
    for letter in word:
        total = (total * 31 + ord(letter)) % 1000003
    return total

def is_keyword(word):
    return KEYWORD

def score(word):
    return sum(checksum(word) for _ in range(ROUNDS)) > 0

def index():
    return sum(1 if is_keyword(word) else score(word) for word in ["identifier"] * 3000)
)"}},
     "words.py",
     {"1", "9"},
     {"word == 'if'", "'if' in (word + ' ').join(['ab'] * 200).split()"}},
    {"Node",
     "node -v",
     {{"package.json", "{}"},
      {"bench.js", "const words = require('./words');\nfor (let i = 0; i < 30; i++) words.index();\n"},
      {"words.js", R"(function checksum(word, total) {
  for (let at = 0; at < word.length; at++) total = (total * 31 + word.charCodeAt(at)) % 1000003;
  return total;
}
function is_keyword(word) {
  return KEYWORD;
}
function score(word) {
  let total = 7;
  for (let round = 0; round < ROUNDS; round++) total = checksum(word, total);
  return total;
}
exports.index = () => Array(10000).fill("identifier").reduce((sum, word) => sum + (is_keyword(word) ? 1 : score(word)), 0);
)"}},
     "words.js",
     {"1", "14"},
     {"word === 'if'", "new Array(400).fill(word).slice(1)[9] === 'if'"}},
    {"Go",
     "go version",
     {{"go.mod", "module example.com/words\ngo 1.19\n"},
      {"words_test.go",
       "package words\nimport \"testing\"\nvar sink int\n"
       "func BenchmarkIndex(b *testing.B) { for i := 0; i < b.N; i++ { sink += Index(\"identifier\") } }\n"},
      {"words.go", R"(package words
import "strings"
func checksum(word string, total int) int {
	for at := range word { total = (total*31 + int(word[at])) % 1000003 }
	return total
}
func is_keyword(word string) bool {
	return KEYWORD
}
func score(word string) (total int) {
	for round := 0; round < ROUNDS; round++ { total = checksum(word, total) }
	return
}
func Index(word string) int {
	if is_keyword(word) || strings.HasPrefix(word, "_") { return 1 }
	return score(word)
}
)"}},
     "words.go",
     {"1", "9"},
     {"word == \"if\"", R"(strings.Join(strings.Split(strings.Repeat(word, 3), ""), word) == "if")"}},
    {"Rust",
     "cargo -V",
     {{"Cargo.toml", "[package]\nname = \"words\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"},
      {".gitignore", "target\n"},
      {"src/main.rs", R"(fn checksum(word: &str, start: u64) -> u64 {
    word.bytes().fold(start, |total, byte| (total * 31 + byte as u64) % 1000003)
}
fn is_keyword(word: &str) -> bool {
    KEYWORD
}
fn score(word: &str) -> u64 {
    (0..ROUNDS).fold(7, |total, _| checksum(word, total))
}
fn main() {
    let words = vec![std::env::var("WORD").unwrap_or("identifier".into()); 1000];
    let mut total = 0;
    for word in words.iter().cycle().take(400000) { total += if is_keyword(word) { 1 } else { score(word) }; }
    println!("{}", total > 0);
}
)"}},
     "src/main.rs",
     {"1", "6"},
     {"word == \"if\"", "vec![word.to_owned(); 12][word.len()] == \"if\""}},
};

class Findings : public ToolchainTest, public ::testing::WithParamInterface<Project> {
 protected:
  void write_project(Side of_computation, Side of_allocation) const {
    const Project& project = GetParam();
    for (const auto& [name, text] : project.files)
      write_file(folder / name, replace_all(replace_all(text, "ROUNDS", project.computation[of_computation]), "KEYWORD",
                                            project.allocation[of_allocation]));
  }

  void expect_cause(const std::string& function, const std::string& edited_text, const std::vector<Mechanism>& kinds) {
    launch::Command command = command_in_folder({whyslow_program(), "diagnose", "--base", "main", "-o", home / "out"});
    command.environment["PATH"] = home.path().string() + ':' + environment_value("PATH");
    // On a busy machine, most of Go's time is its threads' wait for each other to get a processor, and Go
    // then also chooses too few iterations.
    command.environment["GOMAXPROCS"] = "1";
    if (GetParam().language == "Go")
      command.words.insert(command.words.end(),
                           {"--metric", "cpu", "--", "go", "test", "-bench=.", "-benchtime=300000x"});
    const launch::Captured ran = launch::capture(command);
    ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
    SCOPED_TRACE(ran.output);
    const Finding finding = read_result(home / "out").cases.at(0).explanation.findings.at(0);
    EXPECT_EQ(finding.certainty, Certainty::confirmed);
    EXPECT_THAT(finding.function, ::testing::EndsWith(function));
    EXPECT_EQ(finding.file, GetParam().library);
    EXPECT_THAT(finding.kind, ::testing::AnyOfArray(kinds));
    EXPECT_THAT(finding.cause.value().hunk, ::testing::HasSubstr(edited_text));
  }
};

TEST_P(Findings, NameEachEditItsFunctionAndItsMechanism) {
  SKIP_UNLESS(GetParam().tool, GetParam().language);
  write_project(kBase, kBase);
  sh("git init -q -b main");
  ASSERT_TRUE(run_whyslow({"init"}).outcome.ok());
  sh("git add -A; git commit -qm first");
  // A version manager's python3 is a shell script that takes longer than the benchmark.
  fs::create_symlink(python(), home / "python3");
  write_project(kHead, kBase);
  expect_cause("score", GetParam().computation[kHead], {Mechanism::cpu});
  if (GetParam().language == "Node" && !node_shows_allocations()) return;
  write_project(kBase, kHead);
  expect_cause("is_keyword", GetParam().allocation[kHead], {Mechanism::alloc, Mechanism::gc});
}

using Init = FolderTest;

TEST_F(Init, WritesTheUsualCommandOfEachKindOfProject) {
  const auto suite_for = [&](const std::string& script) {
    sh("rm -rf ./*; " + script);
    EXPECT_TRUE(run_whyslow({"init"}).outcome.ok());
    return sh("grep '^build\\|^command' whyslow.toml");
  };
  EXPECT_EQ(
      suite_for(
          R"(echo '{"scripts": {"bench": "a", "build": "b"}, "dependencies": {}}' > package.json; touch package-lock.json)"),
      "build = \"npm ci && npm run build\"\ncommand = \"npm run bench\"\n");
  EXPECT_EQ(suite_for("echo '[' > package.json"), "command = \"node bench.js\"\n");
  EXPECT_EQ(suite_for("mkdir src; touch pyproject.toml"),
            "command = \"PYTHONPATH=src python3 -m pytest --benchmark-only\"\n");
  EXPECT_EQ(suite_for("mkdir benches; touch Cargo.toml"),
            "build = \"cargo bench --no-run\"\ncommand = \"cargo bench\"\n");
  EXPECT_THAT(suite_for("touch gradlew build.gradle.kts"), ::testing::HasSubstr("./gradlew jmhJar"));
}

using Imports = ToolchainTest;

TEST_F(Imports, OfTheWorkingTreeOrAnInstalledCopyAreRefusedAndOtherPackagesAreNot) {
  SKIP_UNLESS(python() + " -m venv -h", "Python");
  const std::string spin = "def work():\n    for _ in range(3000000): pass\n";
  write_file(folder / "src/words/__init__.py", spin);
  write_file(folder / "bench.py", "import helper, words\nhelper.work()\nwords.work()\n");
  sh("git init -q -b main; echo .venv > .gitignore; git add -A; git commit -qm first; echo 'x = 1' >> "
     "src/words/__init__.py;" +
     python() + " -m venv --without-pip .venv");
  const fs::path packages = folder / trim(sh("echo .venv/lib/*/site-packages"));
  write_file(packages / "helper.py", spin);
  const auto compare = [&](const std::string& setting) {
    return run_whyslow({"compare", "--base", "main", "--runs", "2", "-o", home / "out", "--", "env", setting,
                        folder / ".venv/bin/python", "bench.py"});
  };
  write_file(packages / "editable.pth", (folder / "src").string());
  EXPECT_THAT(compare("A=1").errors,
              ::testing::ContainsRegex("words/__init__.py, from your working tree.*PYTHONPATH=src"));
  write_file(packages / "words/__init__.py", spin);
  EXPECT_THAT(compare("A=1").errors, ::testing::HasSubstr("an installed copy"));
  const launch::Captured right = compare("PYTHONPATH=src");
  EXPECT_TRUE(right.outcome.ok()) << right.errors;
}

INSTANTIATE_TEST_SUITE_P(, Findings, ::testing::ValuesIn(kProjects),
                         [](const auto& test) { return test.param.language; });

}  // namespace
}  // namespace whyslow::testing
