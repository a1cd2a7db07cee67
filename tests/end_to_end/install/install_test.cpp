#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Install : public testing::FolderTest {
 protected:
  std::string with_build(const std::string& script) const {
    return sh("build=" + shell_line({{testing::whyslow_program().parent_path()}}) + '\n' + script);
  }
};

TEST_F(Install, TheTarballDiagnosesFromAPathWithSpacesThroughALink) {
  fs::copy(testing::source_path("examples/external"), folder.path(), fs::copy_options::recursive);
  const std::string libraries = with_build(R"(cpack --config "$build/CPackConfig.cmake" -G TGZ -B package >&2
    mkdir 'my tools'; tar -xf package/*.tar.gz -C 'my tools' --strip-components 1; rm -r package
    ln -s 'my tools/bin/whyslow' link; ldd 'my tools/bin/whyslow'
    cd library; git init -q -b main; git add -A; git commit -qm first; sed -i 's/round < 1;/round < 8;/' checksum.c
    ../link diagnose --base main --config ../benchmarks/whyslow.toml --backend timer --kind cpu >&2)");
  EXPECT_THAT(libraries, ::testing::ContainsRegex("libdw.so.1 => [^\n]*my tools"));
  const Finding top = read_result(folder / "library/whyslow-out").cases.at(0).explanation.findings.at(0);
  EXPECT_EQ(top.function, "checksum");
  EXPECT_EQ(top.file, "checksum.c");
}

TEST_F(Install, TheManualsLinksLeadToInstalledFiles) {
  const std::string linked = with_build(R"sh(DESTDIR=$PWD cmake --install "$build" --prefix /usr >&2
    cd usr/share/doc/whyslow; ls -d $(grep -oh '](\([^)#:]*\)[)#]' *.md | sed 's/^..//; s/.$//'))sh");
  EXPECT_THAT(linked, AllOf(HasSubstr("examples/ci/nightly.yml"), HasSubstr("action.yml")));
}

TEST_F(Install, TheManPageAndCompletionComeFromTheOptions) {
  with_build(R"(DESTDIR=$PWD cmake --install "$build" --prefix /usr)");
  EXPECT_THAT(
      sh("groff -man -ww -Tascii -P-cbou usr/share/man/man1/whyslow.1 2>&1"),
      AllOf(HasSubstr("--fail-on-regression"), HasSubstr("whyslow bisect --base REV"), Not(HasSubstr("warning:"))));
  write_file(folder / "complete", R"(source usr/share/bash-completion/completions/whyslow
    COMP_WORDS=(whyslow "$@"); COMP_CWORD=$#; _whyslow; echo "${COMPREPLY[*]}")");
  sh("git init -q -b feature/x; git commit -q --allow-empty -m first");
  EXPECT_EQ(sh("bash complete bis; bash complete bisect --overl; bash complete compare --base fea; bash complete "
               "compare -- --b"),
            "bisect\n--overlay\nfeature/x\n\n");
}

}  // namespace
}  // namespace whyslow
