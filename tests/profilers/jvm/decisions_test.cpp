#include "profilers/jvm/decisions.h"

#include "profilers/jvm/hot_code.h"
#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

class HotCode : public ::testing::Test {
 protected:
  StringId name(std::string_view text) { return trace.stacks.intern(text); }
  void sample(std::string_view folded, double cpu) {
    StackId id{};
    for (const std::string_view method : split(folded, ";")) {
      id = trace.stacks.push(id, trace.stacks.intern(Frame{.function = name(method), .line = 1}));
    }
    sampled[id] += cpu;
  }
  jvm::Decisions decisions() const { return jvm::decisions_in(trace, sampled); }

  jvm::Trace trace;
  jvm::Compilations& jit = trace.compilations;
  absl::flat_hash_map<StackId, double> sampled;
};

TEST_F(HotCode, ACallThatWasInlinedOnceIsVirtualWhenNewerCodeMakesIt) {
  jit.add_compilation(1, name("A.sum"), 4);
  jit.add_call(name("A.sum"), name("B.get"), {.compilation = 1, .inlined = true});
  sample("A.sum", 50);
  EXPECT_EQ(decisions().at("the call from A.sum to B.get"), "inlined");
  jit.add_compilation(2, name("A.sum"), 4);
  sample("A.sum;B.get", 50);
  EXPECT_EQ(decisions().at("the call from A.sum to B.get"), "not inlined: a virtual call with many targets");
}

TEST_F(HotCode, AVirtualCallWhoseTargetIsNeverSampledCountsOnlyIfItsSiteRuns) {
  jit.add_compilation(1, name("A.sum"), 3);
  jit.add_call(name("A.sum"), name("I.get"), {.compilation = 1, .reason = name("no static binding"), .site = 7});
  jit.add_compilation(2, name("B.get"), 1);
  jit.add_compilation(3, name("A.sum"), 4);
  sample("A.sum", 1);
  EXPECT_FALSE(decisions().contains("the call from A.sum to B.get"));
  jit.add_sampled_site(name("A.sum"), 7);
  EXPECT_EQ(decisions().at("the call from A.sum to B.get"), "not inlined: a virtual call with many targets");
}

TEST_F(HotCode, TellsTwoTargetsAtOneSiteFromTwoSites) {
  jit.add_compilation(1, name("A.sum"), 4);
  for (const auto& [callee, site] : {std::pair{"B.get", 7U}, {"C.get", 7U}, {"D.get", 9U}}) {
    jit.add_call(name("A.sum"), name(callee), {.compilation = 1, .inlined = true, .site = site});
  }
  sample("A.sum", 1);
  EXPECT_EQ(decisions().at("the call from A.sum to B.get"), "inlined as one of two targets");
  EXPECT_EQ(decisions().at("the call from A.sum to D.get"), "inlined");
}

TEST_F(HotCode, ListsALowTierOnlyWhereTheTimeIsInTheMethodItself) {
  jit.add_compilation(1, name("A.outer"), 3);
  jit.add_compilation(2, name("A.slow"), 3);
  for (const char* leaf : {"A.slow", "A.huge", "java.lang.String.hashCode"}) {
    sample(std::string("A.main;A.outer;") + leaf, 1);
  }
  EXPECT_THAT(decisions(), ElementsAre(Pair("A.huge", "never compiled"), Pair("A.slow", "compiled by C1 only")));
}

TEST(JitDecisions, DifferOnlyWhereEachGroupMostlyAgrees) {
  const jvm::Decisions inlined{{"a", "inlined"}, {"b", "inlined"}, {"c", "inlined"}};
  const std::vector<jvm::Decisions> slow{{{"a", "not inlined: too big"}, {"b", "inlined"}, {"c", "not inlined: x"}},
                                         {{"a", "not inlined: too big"}, {"b", "not inlined: x"}},
                                         inlined,
                                         {{"a", "not inlined: hot method too big"}, {"b", "not inlined: x"}}};
  EXPECT_THAT(jvm::differing_decisions(slow, "the slow runs", std::vector{inlined}, "the fast runs"),
              ElementsAre("JIT: a was not inlined (hot method too big) in the slow runs (3 of 4), and inlined in the "
                          "fast runs (1 of 1)."));
}

}  // namespace
}  // namespace whyslow::testing
