#include <protozero/pbf_writer.hpp>

#include "collectors/formats/pprof_fields.h"
#include "collectors/formats/pprof_message.h"
#include "tests/collectors/formats/helpers.h"

namespace whyslow::formats {
namespace {

// A profile.proto message, field by field.
class PprofFile {
 public:
  PprofFile() {
    text("");
    record(pprof::profile::sample_type, {text("cpu"), text("count")});
  }

  std::uint64_t text(const std::string& value) {
    out_.add_string(pprof::profile::string_table, value);
    return strings_++;
  }
  void set(std::uint32_t field, const std::string& value) { out_.add_uint64(field, text(value)); }
  // A message whose fields 1, 2, ... are these numbers.
  void record(std::uint32_t field, const std::vector<std::uint64_t>& numbers) { add_record(out_, field, numbers); }

  // The functions are innermost first.
  std::uint64_t location(const std::vector<std::string>& functions, const std::string& system_name = "") {
    std::vector<std::uint64_t> ids;
    for (const std::string& name : functions) {
      ids.push_back(++last_id_);
      record(pprof::profile::function, {ids.back(), text(name), text(system_name)});
    }
    protozero::pbf_writer message(out_, pprof::profile::location);
    message.add_uint64(pprof::location::id, ++last_id_);
    for (const std::uint64_t id : ids) add_record(message, pprof::location::line, {id});
    return last_id_;
  }

  void sample(const std::vector<std::uint64_t>& leaf_first, int value, const std::vector<std::uint64_t>& label = {}) {
    protozero::pbf_writer message(out_, pprof::profile::sample);
    message.add_packed_uint64(pprof::sample::location_id, leaf_first.begin(), leaf_first.end());
    message.add_int64(pprof::sample::value, value);
    if (!label.empty()) add_record(message, pprof::sample::label, label);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  static void add_record(protozero::pbf_writer& parent, std::uint32_t field,
                         const std::vector<std::uint64_t>& numbers) {
    protozero::pbf_writer message(parent, field);
    for (std::size_t at = 0; at < numbers.size(); ++at) message.add_uint64(at + 1, numbers[at]);
  }

  std::string bytes_;
  protozero::pbf_writer out_{bytes_};
  std::uint64_t strings_ = 0;
  std::uint64_t last_id_ = 0;
};

TEST(Pprof, DropsTheFramesThatTheFileNamesWithTheirCallees) {
  PprofFile file;
  file.set(pprof::profile::drop_frames, "malloc|tc_.*");
  file.set(pprof::profile::keep_frames, "tc_kept");
  const auto main = file.location({"main"});
  const auto malloc = file.location({"malloc(unsigned long)"});
  const auto refill = file.location({"refill"});
  file.sample({refill, malloc, main}, 1);
  file.sample({refill, file.location({"inner", "tc_new", "grow"}), main}, 2);
  file.sample({refill, file.location({"tc_kept"}), main}, 4);
  file.sample({file.location({"my_malloc"}), main}, 8);
  file.sample({malloc, refill, malloc}, 16);
  EXPECT_EQ(as_folded(file.bytes()),
            "main 1\nmain;grow 2\nmain;my_malloc 8\nmain;tc_kept;refill 4\nmalloc(unsigned long);refill 16\n");
}

TEST(Pprof, AWrongPatternDropsNothingAndSaysSo) {
  PprofFile file;
  file.set(pprof::profile::drop_frames, "f(");
  file.sample({file.location({"f"}), file.location({"main"})}, 1);
  EXPECT_EQ(as_folded(file.bytes()), "main;f 1\n");
  EXPECT_THAT(parse(file.bytes()).notes, ElementsAre(HasSubstr("no frames were dropped")));
}

TEST(Pprof, ASystemNameAloneIsDemangled) {
  PprofFile file;
  file.sample({file.location({""}, "_ZN5Lexer4nextEv")}, 1);
  file.sample({file.location({"_ZN5Lexer4peekEi"}, "_ZN5Lexer4peekEi")}, 2);
  file.sample({file.location({"chosen"}, "_ZN5Lexer4skipEv")}, 4);
  file.sample({file.location({""})}, 8);
  EXPECT_EQ(as_folded(file.bytes()), "Lexer::next 1\nLexer::peek 2\n[unknown] 8\nchosen 4\n");
}

TEST(Pprof, ANumericLabelKeepsItsUnit) {
  PprofFile file;
  const auto main = file.location({"main"});
  const auto size = file.text("size");
  file.sample({main}, 1, {size, 0, 4, file.text("kilobytes")});
  file.sample({main}, 1, {size, 0, 7});
  file.sample({main}, 1, {size});
  const Profile profile = parse(file.bytes()).profile;
  std::vector<std::string_view> sizes;
  for (const Sample& sample : profile.samples()) sizes.push_back(profile.label(sample.labels, "size"));
  EXPECT_THAT(sizes, ElementsAre("4 kilobytes", "7", ""));
}

TEST(Pprof, AnIdThatIsDefinedTwiceIsRefused) {
  PprofFile file;
  const auto id = file.location({"main"});
  file.sample({id}, 1);
  file.record(pprof::profile::location, {id});
  EXPECT_THAT(refusal(file.bytes()), HasSubstr("location 2 is defined twice"));
  file.record(pprof::profile::function, {1});
  EXPECT_THAT(refusal(file.bytes()), HasSubstr("function 1 is defined twice"));
}

TEST(Pprof, TheFirstMappingThatIsWrittenIsTheProgram) {
  const std::string written =
      to_pprof(parse("app 7 1.0: 1 cycles:\n\t10 read (/lib/libc.so.6)\n\t20 main (/bin/app)\n\n").profile);
  Input input = memory_input(written, "written");
  const pprof::Message message = pprof::read_message(input);
  EXPECT_EQ(message.strings.at(message.mappings.at(0)[pprof::mapping::filename]), "/bin/app");
}

TEST(Pprof, ReadsWhatGoWrote) {
  const std::string heap = fixture("go-heap.pb.gz");
  EXPECT_EQ(parse(heap).profile.types()[parse(heap).profile.default_type()].name, "inuse_space");
  EXPECT_EQ(parse(heap, {.focus = "main.keep"}).profile.total(), 4 << 20);
  EXPECT_EQ(parse(heap, {.sample_type = "alloc_space", .focus = "main.churn"}).profile.total(),
            16777312);  // As pprof says.
}

TEST(Pprof, EveryCutIsNoticed) {
  const std::string whole = fixture("go-heap.pb.gz");
  for (std::size_t size = 2; size < whole.size(); size += 7) {
    EXPECT_THAT(refusal(whole.substr(0, size)), AllOf(HasSubstr("input, byte"), HasSubstr("cut short"))) << size;
  }
}

}  // namespace
}  // namespace whyslow::formats
