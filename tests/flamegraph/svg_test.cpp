#include "flamegraph/svg.h"

#include <gmock/gmock.h>

#include <cmath>
#include <pugixml.hpp>

#include "flamegraph/labels.h"
#include "support/escape.h"
#include "support/failure.h"
#include "tests/flamegraph/profiles.h"

namespace whyslow::flamegraph {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct Drawn {
  double y = 0;
  double width = 0;
  std::string color;
};

// By tooltip.
std::map<std::string, Drawn> frames_in(const std::string& svg) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(svg.c_str()));
  std::map<std::string, Drawn> frames;
  for (const pugi::xpath_node& found : document.select_nodes("//rect[title]")) {
    const pugi::xml_node rect = found.node();
    frames[rect.child_value("title")] = {rect.attribute("y").as_double(), rect.attribute("width").as_double(),
                                         rect.attribute("class").value()};
  }
  return frames;
}

TEST(Svg, IsAWholePictureWithoutItsScript) {
  const Profile profile = profile_of({{"main;parse", 3000}, {"main;std::sort<int*>", 1000}});
  const std::string svg = to_svg({&profile}, {.title = "Parsing", .subtitle = "today", .width = 820});
  const auto frames = frames_in(svg);
  EXPECT_NEAR(frames.at("parse (3,000 samples, 75.00%)").width, 600, 1);
  EXPECT_LT(frames.at("parse (3,000 samples, 75.00%)").y, frames.at("main (4,000 samples, 100.00%)").y);
  for (const char* text : {">Parsing<", ">today<", ">library<", ">std::sort&lt;…&gt; ·", "4,000 samples in all"}) {
    EXPECT_THAT(svg, HasSubstr(text));
  }
  EXPECT_THAT(svg, Not(HasSubstr(">kernel<")));
}

TEST(Svg, TakesTheOptionsOfFlamegraphPl) {
  const Profile profile = profile_of({{"a;leaf", 60}, {"b;leaf", 39}, {"tiny", 1}});
  const auto frames = frames_in(to_svg({&profile}, {.min_width = 2,
                                                    .min_width_is_percent = true,
                                                    .count_name = "ms",
                                                    .colors = "io",
                                                    .reverse = true,
                                                    .inverted = true}));
  EXPECT_EQ(frames.size(), 4U);
  EXPECT_LT(frames.at("leaf (99 ms, 99.00%)").y, frames.at("a (60 ms, 60.00%)").y);
  EXPECT_THAT([&] { to_svg({&profile}, {.colors = "plaid"}); },
              ::testing::ThrowsMessage<Failure>(HasSubstr("hot, mem")));
  EXPECT_THROW(to_svg({&profile}, {.width = 0}), Failure);
  EXPECT_THROW(to_svg({&profile}, {.min_width = NAN}), Failure);
}

TEST(Svg, ALimitOnFramesDropsTheNarrowestAndSaysSo) {
  const Profile profile = profile_of({{"main;wide", 9994}, {"main;narrow", 4}, {"main;narrowest", 2}});
  const std::string svg = to_svg({&profile}, {.most_frames = 4});
  EXPECT_THAT(svg, HasSubstr("frames of up to 2 samples are left out"));
  EXPECT_THAT(svg, HasSubstr("\"narrow\""));
  EXPECT_THAT(svg, Not(HasSubstr("narrowest")));
}

TEST(Svg, TheDifferenceIsAbsolute) {
  // In percentages, "same" would seem to have shrunk.
  const Profile base = profile_of({{"same", 1000}, {"grown", 1000}, {"gone", 500}});
  const Profile head = profile_of({{"same", 1010}, {"grown", 3000}});
  const auto frames = frames_in(to_diff_svg({&base}, {&head}, {}));
  EXPECT_EQ(frames.at("same (1,000 samples → 1,010 samples, +10 samples)").color, "c0");
  EXPECT_EQ(frames.at("grown (1,000 samples → 3,000 samples, +2,000 samples)").color, "c1");
  EXPECT_EQ(frames.at("gone (500 samples → 0 samples, -500 samples)").color, "c3");
}

TEST(Svg, AnEmptyProfileSaysSo) {
  for (const Profile& profile : {Profile(), profile_of({{"f", 0}, {"g", -3}, {"h", NAN}})}) {
    for (const std::string& svg :
         {to_svg({&profile}, {.flame_chart = true}), to_diff_svg({&profile}, {&profile}, {})}) {
      EXPECT_TRUE(frames_in(svg).empty());
      EXPECT_THAT(svg, HasSubstr("No samples"));
    }
  }
}

TEST(Svg, NamesStayText) {
  const Profile profile = profile_of({{"</script>]]>\"&\x01\xff\xef\xbf\xbe", 1}});
  const std::string svg = to_svg({&profile}, {.title = "<b>", .count_name = "<i>"});
  EXPECT_TRUE(frames_in(svg).contains("</script>]]>\"& \uFFFD\uFFFD (1 <i>, 100.00%)"));
  EXPECT_EQ(valid_utf8(svg), svg);
  EXPECT_THAT(svg, Not(HasSubstr("<b>")));
}

TEST(Names, OnlyTemplateArgumentsAreShortened) {
  EXPECT_EQ(short_name("std::map<int, std::pair<a, b> >::find<char>"), "std::map<…>::find<…>");
  EXPECT_EQ(short_name("Matrix<double>::operator<<"), "Matrix<…>::operator<<");
  EXPECT_EQ(short_name("Pointer<Widget>::operator->"), "Pointer<…>::operator->");
  EXPECT_EQ(short_name("operator< <std::string>"), "operator< <…>");
  for (const char* kept : {"Key::operator<=>", "Widget.<init>", "<module>", "cut<short", "a > b"}) {
    EXPECT_EQ(short_name(kept), kept);
  }
}

TEST(Names, OneOfAnythingIsSingular) {
  EXPECT_EQ(format_value(1, "allocations"), "1 allocation");
  EXPECT_EQ(format_delta(3, 2, "cache-misses"), "-1 cache-miss");
  EXPECT_EQ(format_value(1, "ms"), "1 ms");
}

TEST(Names, ARoundingErrorIsNoDifference) { EXPECT_EQ(format_delta(0.3, 0.1 + 0.2, "bytes"), "0 B"); }

}  // namespace
}  // namespace whyslow::flamegraph
