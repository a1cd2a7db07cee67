#include "tests/workflows/build/repository_fixture.h"
#include "workflows/build/authorship.h"
#include "workflows/build/source_diff.h"

namespace whyslow::revisions {
namespace {

class Edits : public RepositoryTest {
 protected:
  void SetUp() override {
    RepositoryTest::SetUp();
    recipe.build = "";
    sh(R"(seq 9 > list; git add list; git commit -qm list; git tag start
      sed -i 's/^2$/two/' list; git commit -qam edit; sed -i '/^5$/d' list; git commit -qam drop
      sed -i 's/^9$/nine/' list; git commit -qam last; git config diff.noprefix true; git config color.ui always
      git config blame.ignoreRevsFile absent; echo "list -diff" > .gitattributes; git add -A; git commit -qm generated)");
  }

  static std::string subject(const std::optional<Commit>& commit) { return commit ? commit->subject : "uncommitted"; }
};

TEST_F(Edits, AreTracedToTheirCommits) {
  sh("sed -i 's/^3$/three/; /^7$/d' list; echo new > 'new file'");
  const Sides sides = both("start");
  Authorship authorship(sides.base, sides.head);
  EXPECT_THAT(changed_files(sides.base, sides.head), ::testing::ElementsAre(".gitattributes", "list", "new file"));
  EXPECT_THAT(source_diff(sides.base, sides.head, 3),
              ::testing::HasSubstr("+++ b/list\n@@ -1,9 +1,7 @@\n 1\n-2\n-3\n+two\n"));
  EXPECT_EQ(subject(authorship.of_added("list", 2)), "edit");
  EXPECT_EQ(subject(authorship.of_added("list", 3)), "uncommitted");
  EXPECT_EQ(subject(authorship.of_added("list", 7)), "last");
  EXPECT_EQ(subject(authorship.of_added("new file", 1)), "uncommitted");
  EXPECT_EQ(subject(authorship.of_removed("list", 5)), "drop");
  EXPECT_EQ(subject(authorship.of_removed("list", 7)), "uncommitted");
}

TEST_F(Edits, AreTracedWhenTheHeadIsTheOlderSide) {
  const Sides sides = both("main", "start");
  Authorship authorship(sides.base, sides.head);
  EXPECT_EQ(subject(authorship.of_added("list", 5)), "drop");
  EXPECT_EQ(subject(authorship.of_removed("list", 2)), "edit");
}

}  // namespace
}  // namespace whyslow::revisions
