#include "collectors/results/parameter.h"

#include <gtest/gtest.h>

namespace whyslow::results {
namespace {

TEST(CanonicalParameter, IsTheSameHoweverASpreadsheetSavedIt) {
  for (const char* saved : {"1 000", "1\u00a0000", "1\u202f000", "1,000", "1.000", "1'000", "1.00E+03", "1000,00"}) {
    EXPECT_EQ(canonical_parameter(saved), "1000") << saved;
  }
  EXPECT_EQ(canonical_parameter("1 048 576"), "1048576");
  EXPECT_EQ(canonical_parameter("0,250"), "0.25");
  EXPECT_EQ(canonical_parameter(" TRUE "), "true");
}

TEST(CanonicalParameter, LeavesWhatIsNoNumberAsText) {
  for (const char* text : {"1 2", "10 20 30", "1.2.3", "1k", "4x4", "", "-"})
    EXPECT_EQ(canonical_parameter(text), text);
}

}  // namespace
}  // namespace whyslow::results
