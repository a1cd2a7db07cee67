#include <random>

#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/diagnose/experiments/hunk_tokens.h"

namespace whyslow::diagnose {
namespace {

using ::testing::ElementsAre;

class Hunks : public testing::FolderTest {
 protected:
  void commit(const std::string& script) const {
    sh("git init -q\n" + script + "\ngit add -A; git commit -q --allow-empty -m next");
  }
  const Diff& diff() {
    repository.emplace(folder.path());
    return diff_.emplace(*repository, repository->git({"rev-parse", "HEAD~^{tree}"}),
                         repository->git({"rev-parse", "HEAD^{tree}"}));
  }
  Ties ties_of(const std::string& base, const std::string& head) {
    for (const std::string& text : {base, head}) {
      write_file(folder / "a.c", text);
      commit("");
    }
    Ties ties;
    ties.add(HunkTokens(diff()).evident_ties());
    return ties;
  }

  std::optional<revisions::Repository> repository;
  std::optional<Diff> diff_;
};

TEST_F(Hunks, AnySubsetCanBeUndoneAndItsPatchApplies) {
  commit(R"(seq 40 > numbers; seq 100 140 > 'old name'; printf 'a\r\nb\r\nc\r\nd' > crlf; printf '\0\1' > binary
            printf 'caf\351\nx\ny\n' > latin; echo gone > gone; ln -s numbers link; echo run > script; : > empty)");
  commit(R"(sed -i '1d; 10s/.*/ten/; 20a\more' numbers; mv 'old name' 'new "name"'; sed -i 5d 'new "name"'
            printf 'A\r\nb\r\nc\r\nd\r\n' > crlf; printf '\0\2' > binary; printf 'th\351\nx\nz\n' > latin; rm gone
            mkdir made; echo made > made/file; ln -sf crlf link; chmod +x script; echo full > empty)");
  const Diff& hunks = diff();
  ASSERT_EQ(hunks.hunks().size(), 15);
  std::mt19937 random(3);
  std::set<std::string> trees;
  for (std::size_t trial = 0; trial < 20; ++trial) {
    HunkSet undone{trial % 15};
    for (std::size_t hunk = 0; trial >= 15 && hunk < 15; ++hunk) undone.insert(random() % 15);
    const std::string patch = hunks.patch_undoing(undone);
    EXPECT_FALSE(contains(patch, "\351"));
    write_file(home / "patch", patch);
    const std::string tree = hunks.tree_without(undone);
    EXPECT_EQ(trim(sh("git reset -q --hard; git apply " + (home / "patch").string() + "; git add -A; git write-tree")),
              tree);
    EXPECT_TRUE(trees.insert(tree).second);
    // What is left between the base and this tree is just the other hunks.
    EXPECT_EQ(Diff(*repository, repository->git({"rev-parse", "HEAD~^{tree}"}), tree).hunks().size(),
              15 - undone.size());
  }
}

TEST_F(Hunks, BothHalvesOfAMoveAreOneEdit) {
  const Ties ties = ties_of("release(queue, 1 + slot);\nsend(a);\nwait(b);\nx = f(1);\n",
                            "send(a);\nrelease(queue, slot + 1);\nwait(b);\nx = f(2);\n");
  EXPECT_THAT(ties.undone_with({0}), ElementsAre(0, 1));
  EXPECT_THAT(ties.undone_with({2}), ElementsAre(2));
}

TEST_F(Hunks, ADeclarationGoesOnlyWithItsUsesAndALibraryCallTiesNothing) {
  const Ties ties = ties_of("void f() {\n;\nx = 1;\n;\ny = 1;\n;\nz = 1;\n}\n",
                            "void f() {\nint limit = 2;\n;\nx = limit;\n;\ny = limit * labs(x);\n;\nz = labs(y);\n}\n");
  EXPECT_THAT(ties.undone_with({0}), ElementsAre(0, 1, 2));
  EXPECT_THAT(ties.undone_with({2}), ElementsAre(2));
}

TEST_F(Hunks, BracketsAroundUnchangedLinesAreOneEdit) {
  EXPECT_THAT(ties_of("a();\nb();\nc();\nd();\n", "if (x) {\na();\nB();\nc();\n}\nd();\n").undone_with({2}),
              ElementsAre(0, 2));
}

TEST_F(Hunks, AFurtherParameterTiesTheCallers) {
  const Ties ties = ties_of("int f(int a) {\n;\nx = f(g(1, 2));\n;\ny = g(3, 4);\n",
                            "int f(int a, int b) {\n;\nx = f(g(1, 2), 0);\n;\ny = g(3);\n");
  EXPECT_THAT(ties.undone_with({1}), ElementsAre(0, 1));
}

TEST_F(Hunks, ACompilersErrorsShowTheTies) {
  ties_of("int f(int a) { return a; }\n\nint g(void) { return 1; }\n\nint h(void) { return f(1); }\n",
          "int f(int a, int b) { return a; }\n\nint g(void) { return 2; }\n\nint h(void) { return f(1, 2); }\n");
  for (const auto& [undone, needed] : {Tie{0, 2}, Tie{2, 0}}) {
    write_file(folder / "a.c", repository->git({"show", diff_->tree_without({undone}) + ":a.c"}));
    EXPECT_THAT(HunkTokens(*diff_).ties_from_errors({undone}, sh("cc -c a.c 2>&1 || true")),
                ElementsAre(Tie{undone, needed}));
  }
}

}  // namespace
}  // namespace whyslow::diagnose
