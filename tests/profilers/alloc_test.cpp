#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

TEST_F(Recordings, AllocationTotalsAreExactAndLiveMemoryIsByStack) {
  compile(R"(
    void* kept[1000];
    F void churn(void) { for (int i = 0; i < 1000000; i++) free(malloc(40)); }
    F void spike(void) { free(malloc(64 << 20)); }
    F void leak(void) { for (int i = 0; i < 10; i++) kept[i] = malloc(1 << 20); }
    int main(void) { leak(); spike(); churn(); })");
  Request request{.command = command_in_folder({"./program"}), .kinds = {ProfileKind::alloc}};
  const Profile profile = record(request).captures.at(ProfileKind::alloc).profile;
  EXPECT_NEAR(profile.total(*profile.find_type(sample_type::alloc_count.name)), 1'000'011, 0.5);
  EXPECT_NEAR(profile.total(), 40e6 + (74 << 20), 0.5);
  EXPECT_NEAR(share_under(profile, sample_type::live_at_peak, "spike"), 64.0 / 74, 0.01);
  EXPECT_NEAR(total_under(profile, sample_type::live_at_exit, "leak"), 10 << 20, 1e4);
  EXPECT_EQ(total_under(profile, sample_type::live_at_exit, "spike"), 0);
}

TEST_F(Recordings, LiveMemoryFollowsRemappingAndAFailedExec) {
  compile(R"(#include <sys/mman.h>
    int main(void) {
      void* kept = malloc(40 << 20);
      execl("/none", "none", NULL);
      munmap(mremap(mmap(0, 8 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 8 << 20, 60 << 20, MREMAP_MAYMOVE), 60 << 20);
      free(kept);
    })");
  const Profile profile = capture(ProfileKind::alloc).profile;
  EXPECT_NEAR(total_under(profile, sample_type::live_at_peak, "main"), 100 << 20, 1e5);
  EXPECT_LT(total_under(profile, sample_type::live_at_exit, "main"), 1e5);  // The shell has a main too.
}

TEST_F(Recordings, LiveMemoryFollowsPartsOfMappings) {
  compile(R"(#include <sys/mman.h>
    #define M (1L << 20)
    #define MAP(place, size, flags) mmap(place, size, 3, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0)
    F void trim_head(void) { munmap(MAP(0, 40 * M, 0), 10 * M); }
    F void trim_tail(void) { munmap(MAP(0, 40 * M, 0) + 25 * M, 15 * M); }
    F void punch_hole(void) { munmap(MAP(0, 40 * M, 0) + 10 * M, 20 * M - 100); }
    F void give_back(void) { mmap(MAP(0, 40 * M, 0) + 5 * M, 35 * M, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0); }
    F void free_two(void) { char* a = MAP(0, 40 * M, 0); MAP(a + 20 * M, 20 * M, MAP_FIXED); munmap(a, 40 * M); }
    F void grow_rest(void) { char* a = MAP(0, 40 * M, 0); munmap(a, 10 * M); mremap(a + 10 * M, 30 * M, 50 * M, MREMAP_MAYMOVE); }
    F void grow_reserve(void) { mremap(mmap(0, M, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), M, 90 * M, MREMAP_MAYMOVE); }
    int main(void) { trim_head(); trim_tail(); punch_hole(); give_back(); free_two(); grow_rest(); grow_reserve(); })");
  const Profile profile = capture(ProfileKind::alloc).profile;
  for (const auto& [function, megabytes] : std::map<std::string, int>{{"trim_head", 30},
                                                                      {"trim_tail", 25},
                                                                      {"punch_hole", 20},
                                                                      {"give_back", 5},
                                                                      {"free_two", 0},
                                                                      {"grow_rest", 50},
                                                                      {"grow_reserve", 0}}) {
    EXPECT_NEAR(total_under(profile, sample_type::live_at_exit, function), megabytes << 20, 1) << function;
  }
  EXPECT_NEAR(total_under(profile, sample_type::live_at_peak, "main"), 130 << 20, 1e5);
}

TEST_F(Recordings, OperatorNewOfALibraryThatIsLoadedLaterIsCounted) {
  sh(R"(echo 'char* volatile kept; extern "C" void fill() { for (int i = 0; i < 30; i++) delete[] (kept = new char[1 << 20]); }' |
        g++ -O2 -g -shared -fPIC -xc++ - -o plugin.so)");
  for (const std::string allocator : {"jemalloc", "mimalloc"}) {
    compile(R"(#include <dlfcn.h>
      int main(void) { free(malloc(9)); ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "fill"))(); })",
            "-l" + allocator);
    const Profile profile = capture(ProfileKind::alloc).profile;
    EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "fill"), 30 << 20, 1 << 16) << allocator;
    EXPECT_EQ(total_under(profile, sample_type::live_at_exit, "fill"), 0) << allocator;
  }
}

TEST_F(Recordings, AllocatorsOwnEntriesAreCountedOnceInALibraryThatIsLoadedLater) {
  for (const auto& [allocator, entry] : {std::pair("jemalloc", "mallocx"), std::pair("mimalloc", "mi_malloc")}) {
    compile("void* ENTRY(size_t, int); F void fill(void) { for (int i = 0; i < 30; i++) free(ENTRY(1 << 20, 0)); }",
            std::string("-shared -fPIC -o plugin.so -DENTRY=") + entry);
    compile(R"(#include <dlfcn.h>
      F void plain(void) { free(malloc(5 << 20)); asm(""); }
      int main(void) { plain(); ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_LAZY), "fill"))(); })",
            std::string("-l") + allocator);
    const Profile profile = capture(ProfileKind::alloc).profile;
    EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "fill"), 30 << 20, 1 << 16) << allocator;
    EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "plain"), 5 << 20, 1 << 16) << allocator;
  }
}

TEST_F(Recordings, EntriesThatBypassMallocAreCounted) {
  compile(R"(#include <malloc.h>
    #include <mimalloc.h>
    F void array(void) { free(reallocarray(0, 1 << 20, 3)); }
    F void pages(void) { free(pvalloc(5 << 20)); }
    F void zeroed(void) { mi_free(mi_calloc(1 << 20, 7)); }
    int main(void) { array(); pages(); zeroed(); })",
          "-lmimalloc");
  const Profile profile = capture(ProfileKind::alloc).profile;
  EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "array"), 3 << 20, 1);
  EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "pages"), 5 << 20, 1);
  EXPECT_NEAR(total_under(profile, sample_type::alloc_bytes, "zeroed"), 7 << 20, 1);
}

}  // namespace
}  // namespace whyslow::profilers
