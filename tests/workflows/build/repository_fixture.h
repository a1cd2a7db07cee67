#pragma once

#include <cstdlib>

#include "support/failure.h"
#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/build/builder.h"

namespace whyslow::revisions {

// A repository whose ./bench prints the VALUE of value.h: 1 at the tag `one`, 2 at the tag `two`.
class RepositoryTest : public testing::FolderTest {
 protected:
  void SetUp() override {
    for (const auto& [name, value] : command_in_folder({}).environment) setenv(name.c_str(), value.c_str(), 1);
    unsetenv("WHYSLOW_CACHE_GB");
    sh(R"(git init -q -b main
      printf 'bench: main.o value.o\n\t$(CC) -o $@ $^\n%%.o: %%.c\n\t$(CC) -O2 -c $<\nvalue.o: value.h\n' > Makefile
      printf 'int printf(const char*, ...); int value(void);\nint main(void) { printf("%%d", value()); }\n' > main.c
      printf '#include "value.h"\nint value(void) { return VALUE; }\n' > value.c
      echo '#define VALUE 1' > value.h; git add -A; git commit -qm one; git tag one
      echo '#define VALUE 2' > value.h; git commit -qam two; git tag two)");
  }

  Builder builder(const fs::path& below = {}) const { return {std::make_shared<Repository>(folder / below), recipe}; }
  Sides both(const std::string& base, const std::string& head = "") const { return builder().build_both({base, head}); }

  BuiltSide side_at(const std::string& revision, Builder::Use use = Builder::Use::lasting) const {
    const auto repository = std::make_shared<Repository>(folder.path());
    return Builder(repository, recipe)
        .build("head", source_of(*repository, repository->resolve(revision), revision), use);
  }

  std::string in(const BuiltSide& side, const std::string& script) const {
    return sh(shell_line({{"cd", side.root}}) + '\n' + script);
  }

  template <typename Action>
  static std::string failure_of(Action action) {
    try {
      action();
    } catch (const Failure& failure) {
      return failure.what();
    }
    return "no failure";
  }

  Recipe recipe{.build = "make"};
};

}  // namespace whyslow::revisions
