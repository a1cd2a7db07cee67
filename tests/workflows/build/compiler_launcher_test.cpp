#include <fmt/core.h>
#include <netinet/in.h>

#include "tests/workflows/build/repository_fixture.h"

namespace whyslow::revisions {
namespace {

using ::testing::HasSubstr;

struct Launcher {
  std::string tool;
  std::string make;
};

std::ostream& operator<<(std::ostream& stream, const Launcher& launcher) { return stream << launcher.make; }

// Each build finds whyslow's cache gone and the launcher's kept, as a CI job does.
class CompilerLauncher : public RepositoryTest, public ::testing::WithParamInterface<Launcher> {
 protected:
  void SetUp() override {
    RepositoryTest::SetUp();
    const std::string& tool = GetParam().tool;
    if (!launch::capture({.words = launch::shell("command -v " + tool)}).outcome.ok()) GTEST_SKIP() << "needs " << tool;
    // The assembler counts its runs. ccache gets every setting that could make it stale.
    sh(R"sh(mkdir "$HOME/tools" "$HOME/names"; ln -s "$(command -v ccache)" "$HOME/names/gcc"
      printf '#!/bin/sh\necho >> "%s/compiled"\nexec /usr/bin/as "$@"\n' "$HOME" > "$HOME/tools/as"
      chmod +x "$HOME/tools/as"; mkdir "$HOME/ccache"
      printf '%s\n' 'base_dir = /' 'hash_dir = false' 'depend_mode = true' \
        'sloppiness = include_file_mtime,include_file_ctime,system_headers' > "$HOME/ccache/ccache.conf"
      mkdir late; git mv value.h late; sed -i '$d; s/-O2 -c /-O2 -MMD -Iearly -Ilate -c $(CURDIR)\//' Makefile
      echo 'const char* file = __FILE__;' >> value.c; git commit -qam move)sh");
    recipe.build = fmt::format(R"(export COMPILER_PATH="$HOME/tools" CCACHE_DIR="$HOME/ccache"
      export SCCACHE_DIR="$HOME/sccache" SCCACHE_SERVER_PORT={}; {})",
                               free_port(), GetParam().make);
  }

  static int free_port() {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }

  BuiltSide next_job(const std::string& edit = ":") const {
    sh(edit + R"(; git add -A; git commit -q --allow-empty -m job; rm -rf "$XDG_CACHE_HOME"; : > "$HOME/compiled")");
    return side_at("HEAD");
  }
  size_t compiled() const { return read_file(home / "compiled").size(); }
};

TEST_P(CompilerLauncher, ServesTheNextJobAndNeverWithAStaleObject) {
  // Its server stores an object after it has answered.
  if (GetParam().tool == "sccache") recipe.build += " && sccache --stop-server";
  next_job();
  EXPECT_EQ(compiled(), 2u);
  {
    const BuiltSide side = next_job();
    EXPECT_EQ(compiled(), 0u);
    EXPECT_EQ(in(side, "./bench; test -s value.d"), "2");
    EXPECT_THAT(in(side, "readelf -p .rodata bench"), HasSubstr(side.root / "value.c"));
  }
  EXPECT_EQ(in(next_job("mkdir early; echo '#define VALUE 3' > early/value.h"), "./bench"), "3");
  const BuiltSide moved = next_job("sed -i '1i // Two\\n// lines' value.c");
  EXPECT_THAT(in(moved, "nm -l bench | grep 'T value'"), HasSubstr("value.c:4"));
}

TEST_P(CompilerLauncher, FillsWhyslowsOwnCacheAndLeavesTheBuildReusable) {
  recipe.build += R"(; echo >> "$HOME/builds")";
  next_job();
  sh(R"(echo '#define VALUE 3' > late/value.h; : > "$HOME/builds"; : > "$HOME/compiled")");
  const Sides sides = both("HEAD");
  EXPECT_EQ(read_file(home / "builds").size(), 1u);
  EXPECT_EQ(compiled(), 1u);
  EXPECT_EQ(in(sides.head, "./bench"), "3");
  EXPECT_THAT(in(sides.head, "readelf --debug-dump=info bench"), ::testing::Not(HasSubstr(sides.base.root)));
}

TEST_P(CompilerLauncher, IsNotAskedForASourceWhoseAssemblyIncludesAFile) {
  next_job(R"(echo '.data; .globl number; number: .long 5' > number.s
    echo 'asm(".include \"number.s\"; .text"); extern int number; int value(void) { return number; }' > value.c)");
  EXPECT_EQ(in(next_job("sed -i s/5/6/ number.s"), "./bench"), "6");
}

INSTANTIATE_TEST_SUITE_P(Tools, CompilerLauncher,
                         ::testing::Values(Launcher{"ccache", "make CC='ccache gcc'"},
                                           Launcher{"ccache", R"(PATH="$HOME/names:$PATH" make CC=gcc)"},
                                           Launcher{"sccache", "make CC='sccache gcc'"}));

}  // namespace
}  // namespace whyslow::revisions
