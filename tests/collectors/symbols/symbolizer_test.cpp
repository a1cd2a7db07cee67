#include "collectors/symbols/symbolizer.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <numeric>
#include <random>
#include <set>

#include "collectors/symbols/binary.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow::symbols {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

const std::set<std::string>& subject_functions() {
  static const std::set<std::string> names{"file_local",
                                           "hidden",
                                           "Parser::next",
                                           "Parser::operator<<",
                                           "Table<unsigned long*, 4>::find",
                                           "with_defaults<Point, true>",
                                           "nested",
                                           "outer::inner::deep",
                                           "c_linkage",
                                           "outer::inner::shared<unsigned short>",
                                           "main::Local::run",
                                           "main::{lambda}"};
  return names;
}

struct Seen {
  std::set<std::string> outermost;
  std::set<std::string> inlined;
  std::set<std::string> chains;  // "main file:line@start > callee file:line@start"
};

class SymbolizerTest : public testing::FolderTest {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1);
    fs::copy(testing::source_path("tests/collectors/symbols/subjects/names.cpp"), folder.path());
  }

  bool has_program(const std::string& name) const { return !sh("command -v " + name + " || true").empty(); }

  // Through a copy that lies nowhere, as the profilers do.
  static Symbolizer open_path(const fs::path& path) {
    const Descriptor copy(memfd_create("copy", MFD_CLOEXEC));
    write_all(copy.get(), read_file(path), "the copy");
    return {copy.get(), path};
  }

  InlineChain chain_of(const std::string& symbol, std::uint64_t offset = 0) const {
    const std::vector<std::uint64_t> address{std::stoull(sh("nm program | grep ' " + symbol + "$'"), nullptr, 16) +
                                             offset};
    return open_path(folder / "program").resolve(address)[0];
  }

  std::string shortfall_at_main() const {
    Symbolizer symbolizer = open_path(folder / "program");
    const std::vector<std::uint64_t> address{std::stoull(sh("nm program | grep ' main$'"), nullptr, 16)};
    EXPECT_EQ(symbolizer.resolve(address)[0].at(0).function, "main");
    return symbolizer.shortfall();
  }

  // Resolves addresses all over the program's code.
  Seen survey(const std::string& name, std::uint64_t step = 1) const {
    std::vector<std::uint64_t> addresses;
    const auto file = ElfFile::open(folder / name);
    if (!file) return {};
    for (const ElfFile::Section& section : file->sections()) {
      if ((section.header.sh_flags & SHF_EXECINSTR) == 0) continue;
      for (auto address = section.header.sh_addr; section.holds(address); address += step) addresses.push_back(address);
    }
    Seen seen;
    for (const InlineChain& chain : open_path(folder / name).resolve(addresses)) {
      std::string text;
      for (const SourceFrame& frame : chain) {
        (text.empty() ? seen.outermost : seen.inlined).insert(frame.function);
        text += (text.empty() ? "" : " > ") + frame.function + ' ' +
                replace_all(frame.file, folder.path().native(), "$") + ':' + std::to_string(frame.line) + '@' +
                std::to_string(frame.start_line);
      }
      seen.chains.insert(text);
    }
    return seen;
  }
};

class EveryBuild : public SymbolizerTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(EveryBuild, NamesAFunctionAlikeInlinedOrNot) {
  const std::string build = GetParam();
  if (!has_program(build.substr(0, build.find(' ')))) GTEST_SKIP() << "the compiler is not installed";
  sh(replace_all(build, "ARGS", "-std=c++17 -O2 names.cpp -o program"));
  const Seen seen = survey("program");
  EXPECT_THAT(seen.outermost, IsSupersetOf(subject_functions()));
  EXPECT_EQ(seen.inlined, subject_functions());
  EXPECT_THAT(seen.chains, Contains("main $/names.cpp:62@55 > file_local $/names.cpp:13@13"));
  EXPECT_THAT(seen.chains, Contains("main $/names.cpp:73@55 > main::{lambda} $/names.cpp:59@59"));
  EXPECT_THAT(seen.outermost, Contains("printf@plt"));
}

INSTANTIATE_TEST_SUITE_P(
    , EveryBuild,
    ::testing::Values("g++ -g ARGS", "g++ -gdwarf-4 -no-pie ARGS", "g++ -g -flto ARGS", "g++ -g -gsplit-dwarf ARGS",
                      "g++ -gdwarf-4 -gsplit-dwarf ARGS", "g++ -g -gz -Wl,--build-id=none ARGS",
                      "g++ -g -Wl,--compress-debug-sections=zstd ARGS",
                      "g++ -g -fdebug-types-section -ffunction-sections -Wl,--gc-sections ARGS", "clang++ -g ARGS",
                      "clang++ -gdwarf-4 ARGS", "clang++ -g -gsplit-dwarf ARGS",
                      "g++ -g ARGS; objcopy --only-keep-debug program p.dbg; strip program;"
                      " objcopy --add-gnu-debuglink=p.dbg program",
                      "g++ -g -Wl,--build-id=none ARGS; mkdir .debug; objcopy --only-keep-debug program .debug/p.dbg;"
                      " strip program; objcopy --add-gnu-debuglink=.debug/p.dbg program"));

TEST_F(SymbolizerTest, ZstdSectionsNeedNoCache) {
  setenv("XDG_CACHE_HOME", "/dev/null", 1);
  sh("g++ -g -O2 -Wl,--compress-debug-sections=zstd names.cpp -o program");
  EXPECT_EQ(survey("program").inlined, subject_functions());
}

TEST_F(SymbolizerTest, SplitUnitsAreFoundBesideTheProgramOrAskedFor) {
  sh("g++ -g -gsplit-dwarf -ffile-prefix-map=$PWD=. -O2 names.cpp -o program; mkdir away; mv *.dwo away");
  EXPECT_THAT(shortfall_at_main(), HasSubstr("program-names.dwo is missing"));
  sh("mv away/*.dwo .");
  EXPECT_EQ(shortfall_at_main(), "");
  EXPECT_EQ(survey("program").inlined, subject_functions());
}

TEST_F(SymbolizerTest, APackageOfSplitUnitsIsReadOrNamed) {
  if (!has_program("dwp")) GTEST_SKIP() << "dwp is not installed";
  sh("g++ -gdwarf-4 -gsplit-dwarf -O2 names.cpp -o program; dwp -e program; rm *.dwo");
  if (survey("program").inlined != subject_functions()) {
    EXPECT_THAT(shortfall_at_main(), HasSubstr("program.dwp could not be read"));
  }
}

TEST_F(SymbolizerTest, TheSharedFileOfDwzIsFoundOrAskedFor) {
  if (!has_program("dwz")) GTEST_SKIP() << "dwz is not installed";
  sh("g++ -g -O2 names.cpp -o program; cp program twin; dwz -r -m shared.debug program twin; mv shared.debug away");
  EXPECT_THAT(shortfall_at_main(), HasSubstr("shared.debug, which is missing"));
  EXPECT_THAT(survey("program").outermost, IsSupersetOf(subject_functions()));
  sh("mv away shared.debug");
  EXPECT_EQ(survey("program").inlined, subject_functions());
}

TEST_F(SymbolizerTest, MiniDebugInfoNamesWhatIsNotExported) {
  sh(R"(g++ -O2 -rdynamic names.cpp -o program
        objcopy --only-keep-debug -N main program mini; xz mini
        strip program; objcopy --add-section .gnu_debugdata=mini.xz program)");
  EXPECT_THAT(survey("program").outermost, IsSupersetOf({"file_local", "Parser::next", "main"}));
}

TEST_F(SymbolizerTest, AssemblyWithoutTypesOrSizesHasItsOwnName) {
  write_file(folder / "bare.s", ".text\n.globl kernel\nkernel: nop; nop; nop; nop\nkernel.loop: nop; ret\n");
  sh("echo 'int main(void) { asm(\"nop; inner_label: nop\"); }' | gcc -z noexecstack bare.s -xc - -o program");
  EXPECT_EQ(chain_of("kernel", 1).at(0).function, "kernel");
  EXPECT_EQ(chain_of("kernel.loop").at(0).function, "kernel");
  EXPECT_EQ(chain_of("inner_label").at(0).function, "main");
}

TEST_F(SymbolizerTest, LinesOfDiscardedCodeAreNotGivenToLiveCode) {
  std::string source =
      "volatile long sink;\nint main(void) { for (int i = 0; i < 99; i++) sink *= i; }\nvoid dead(void) {\n";
  for (int line = 0; line < 900; ++line) source += "sink = 1;\n";
  write_file(folder / "dead.c", source + "}\n");
  sh("gcc -g -O2 -ffunction-sections -Wl,--gc-sections dead.c -o program");
  for (std::uint64_t offset = 0; offset < 30; offset += 6) {
    EXPECT_THAT(chain_of("main", offset).at(0),
                ::testing::FieldsAre("main", HasSubstr("dead.c"), ::testing::Le(2), 2, ""));
  }
}

TEST_F(SymbolizerTest, ASymbolThatCannotBeDemangledIsNamedByDwarf) {
  write_file(folder / "newer.cpp",
             R"(namespace lib { void step() asm("_ZN3lib4stepI9EEvv"); void step() {} } int main() {})");
  sh("g++ -g newer.cpp -o program");
  EXPECT_EQ(chain_of("_ZN3lib4stepI9EEvv").at(0).function, "lib::step");
}

TEST_F(SymbolizerTest, TheSymbolTableGivesTheSameNames) {
  sh("g++ -O2 names.cpp -o program");
  EXPECT_THAT(survey("program").outermost, IsSupersetOf(subject_functions()));
  EXPECT_FALSE(open_path(folder / "program").has_debug_information());
}

TEST_F(SymbolizerTest, StrippedCodeGetsNoNeighboursName) {
  sh(R"(echo 'int shown(int x) { return x + 1; } static __attribute__((noinline)) int secret(int x) { return x * x; }
        int last(int x) { return secret(x) + 2; }' > lib.c
        gcc -O0 -g -shared -fPIC lib.c -o full.so; strip full.so -o stripped.so)");
  const std::vector<std::uint64_t> secret{std::stoull(sh("nm full.so | grep secret"), nullptr, 16) + 1};
  EXPECT_EQ(open_path(folder / "full.so").resolve(secret)[0].at(0).function, "secret");
  EXPECT_THAT(open_path(folder / "stripped.so").resolve(secret)[0], IsEmpty());
  EXPECT_THAT(survey("stripped.so").outermost, IsSupersetOf({"shown", "last"}));
}

TEST_F(SymbolizerTest, TheDebugFileOfAnotherBuildIsIgnored) {
  sh("g++ -g -O2 names.cpp -o program; objcopy --only-keep-debug program p.dbg; strip program;"
     "objcopy --add-gnu-debuglink=p.dbg program; g++ -g -O1 names.cpp -o p.dbg");
  EXPECT_THAT(survey("program").outermost, Not(Contains("main")));
}

TEST_F(SymbolizerTest, KeptAnswersServeACopyAndSurviveDamage) {
  sh("g++ -g -gsplit-dwarf -O2 names.cpp -o program; for n in 1 2 3 4; do cp program copy$n; done; mkdir away; mv "
     "*.dwo away");
  EXPECT_THAT(survey("copy1").inlined, IsEmpty());
  sh("mv away/*.dwo .");
  const Seen first = survey("program");
  EXPECT_EQ(first.inlined, subject_functions());
  sh("mv *.dwo away");
  EXPECT_EQ(survey("copy2").chains, first.chains);
  sh("mv away/*.dwo .; sed -i s/file_local/wrong_name/g $XDG_CACHE_HOME/whyslow/*/*.maps");
  EXPECT_EQ(survey("copy3").chains, first.chains);
  sh("truncate -s -9 $XDG_CACHE_HOME/whyslow/*/*.maps");
  EXPECT_EQ(survey("copy4").chains, first.chains);
}

TEST_F(SymbolizerTest, NamesVariables) {
  sh("g++ -O2 names.cpp -o program");
  const std::uint64_t table = std::stoull(sh("nm program | grep table_of_counts"), nullptr, 16);
  Symbolizer symbolizer = open_path(folder / "program");
  EXPECT_EQ(symbolizer.variable_at(table), "table_of_counts");
  EXPECT_EQ(symbolizer.variable_at(table + 40), "table_of_counts+40");
  EXPECT_EQ(symbolizer.variable_at(1), "");
}

TEST_F(SymbolizerTest, PrefersThePublicNamesOfLibc) {
  void* libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  for (const char* name : {"malloc", "free", "write", "nanosleep", "pthread_mutex_lock", "fflush", "printf"}) {
    Dl_info place;
    ASSERT_NE(dladdr(dlsym(libc, name), &place), 0);
    const std::vector<std::uint64_t> address{
        static_cast<std::uint64_t>(static_cast<char*>(place.dli_saddr) - static_cast<char*>(place.dli_fbase))};
    EXPECT_EQ(open_path(place.dli_fname).resolve(address)[0].at(0).function, name);
  }
}

TEST_F(SymbolizerTest, ReadsTheVdsoFromMemory) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) GTEST_SKIP() << "this kernel has no vdso";
  const Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
  const std::size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  write_all(copy.get(), {reinterpret_cast<const char*>(header), size}, "vdso");
  std::vector<std::uint64_t> addresses(size);
  std::iota(addresses.begin(), addresses.end(), 0);
  std::string names;
  for (const InlineChain& chain : Symbolizer(copy.get(), "[vdso]").resolve(addresses)) {
    if (!chain.empty() && !names.ends_with(chain[0].function)) names += chain[0].function;
  }
  EXPECT_THAT(names, HasSubstr("clock_gettime"));
}

TEST_F(SymbolizerTest, NamesTheKernel) {
  const std::string line = sh("grep -m1 ' T vfs_read$' /proc/kallsyms || echo 0");
  const std::vector<std::uint64_t> addresses{std::stoull(line, nullptr, 16) + 4, 4096};
  if (addresses[0] == 4) GTEST_SKIP() << "the kernel hides its addresses from this user";
  for (const char* source : {"read", "kept"}) {
    EXPECT_THAT(resolve_kernel(addresses), ::testing::ElementsAre("vfs_read", "")) << source;
  }
}

TEST_F(SymbolizerTest, DamagedFilesAreSurvived) {
  sh("g++ -g -O2 -Wl,--build-id=none names.cpp -o program");
  const std::string original = read_file(folder / "program");
  std::mt19937 random(1);
  std::size_t named = 0;
  std::vector<std::uint64_t> addresses(0x400);
  std::iota(addresses.begin(), addresses.end(), std::stoull(sh("nm program | grep ' main$'"), nullptr, 16));
  for (int round = 0; round < 200; ++round) {
    std::string bytes = original.substr(0, round % 20 == 0 ? 1 + random() % original.size() : original.size());
    for (int count = 0; count < 30; ++count) bytes[random() % bytes.size()] = static_cast<char>(random());
    write_file(folder / "damaged", bytes);
    named += open_path(folder / "damaged").resolve(addresses)[0].size();
  }
  EXPECT_GT(named, 100);
}

}  // namespace
}  // namespace whyslow::symbols
