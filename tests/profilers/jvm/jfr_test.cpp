#include <random>

#include "collectors/formats/formats.h"
#include "collectors/formats/jfr_stacks.h"
#include "support/failure.h"
#include "tests/profilers/jvm/profile_sums.h"
#include "tests/support/testing.h"

namespace whyslow::testing {
namespace {

using formats::parse_profile;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string numbers(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (std::uint64_t value : values) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
  return bytes;
}

std::string utf8(const std::string& text) { return numbers({3, text.size()}) + text; }

// Writes a chunk with ids, fields and an order of fields that no JDK has.
class ChunkWriter {
 public:
  enum Id : std::uint64_t { kLong = 10, kString, kClass, kMethod, kFrame, kTrace, kThread, kFirstFree };
  struct FieldDeclaration {
    std::string name;
    std::uint64_t type = kLong;
    std::string flag;  // "constantPool" or "dimension"
  };

  ChunkWriter() {
    declare(kLong, "long", {});
    declare(kString, "java.lang.String", {});
    declare(kClass, "java.lang.Class", {{"name", kString}});
    declare(kMethod, "Method", {{"name", kString}, {"type", kClass, "constantPool"}});
    declare(kFrame, "Frame", {{"lineNumber"}, {"method", kMethod, "constantPool"}});
    declare(kTrace, "StackTrace", {{"frames", kFrame, "dimension"}, {"truncated"}});
    declare(kThread, "java.lang.Thread", {{"javaName", kString}});
    constant(kClass, 1, utf8("org/example/Main"));
    constant(kMethod, 1, utf8("main") + numbers({1}));
    constant(kMethod, 2, numbers({4, 2, 0xe9, 0xd800, 1}));  // UTF-16, with half a pair.
    constant(kTrace, 1, numbers({2, 9, 2, 5, 1, 0}));
    constant(kTrace, 2, numbers({1, 5, 1, 1}));
    constant(kThread, 1, utf8("worker"));
  }

  void declare(std::uint64_t id, const std::string& name, const std::vector<FieldDeclaration>& fields) {
    ++type_count_;
    types_ +=
        numbers({text("class"), 2, text("name"), text(name), text("id"), text(std::to_string(id)), fields.size()});
    for (const FieldDeclaration& field : fields) {
      types_ +=
          numbers({text("field"), 3, text("name"), text(field.name), text("class"), text(std::to_string(field.type)),
                   text(field.flag), text(field.flag == "dimension" ? "1" : "true"), 0});
    }
  }
  void constant(std::uint64_t type, std::uint64_t key, const std::string& value) {
    event(numbers({1, 0, 0, 0, 0, 1, type, 1, key}) + value);
  }
  void event(const std::string& body) { events_ += sized(body); }
  // Declares an event with a stack, a thread and one more field, and writes one.
  void sample(const std::string& name, std::uint64_t stack, const std::string& field = "unused",
              std::uint64_t value = 0) {
    declare(next_id_, name,
            {{field}, {"stackTrace", kTrace, "constantPool"}, {"sampledThread", kThread, "constantPool"}});
    event(numbers({next_id_++, value, stack, 1}));
  }

  std::string bytes() {
    const std::string root = numbers({text("root"), 0, type_count_}) + types_;
    const std::string metadata = sized(numbers({0, 0, 0, 0, text_count_}) + texts_ + root);
    std::string header("FLR\0\0\2\0\1", 8);
    const std::uint64_t metadata_start = 68 + events_.size();
    for (const std::uint64_t word :
         {metadata_start + metadata.size(), 68UL, metadata_start, 1UL, 1UL, 0UL, 1'000'000UL}) {
      for (int shift = 56; shift >= 0; shift -= 8) header += static_cast<char>(word >> shift);
    }
    return header + std::string("\0\0\0\1", 4) + events_ + metadata;
  }

 private:
  static std::string sized(const std::string& body) {
    std::string size = numbers({(body.size() + 4) | 1 << 28});  // Padded to four bytes, as the JDK writes it.
    size.resize(4);
    size[3] &= 0x7f;
    return size + body;
  }
  std::uint64_t text(const std::string& value) {
    texts_ += utf8(value);
    return text_count_++;
  }

  std::string texts_, types_, events_;
  std::uint64_t text_count_ = 0, type_count_ = 0, next_id_ = 100;
};

std::string refusal_of(const std::string& bytes) {
  try {
    parse_profile(bytes, "bad.jfr");
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "accepted";
}

std::string real_recording() {
  formats::Input input = formats::open_input(source_path("tests/profilers/jvm/fixtures/jmh-fork.jfr.gz"));
  return std::string(input.peek(64 << 20));
}

TEST(JfrReader, FollowsTheLayoutThatTheMetadataDeclares) {
  ChunkWriter chunk;
  chunk.sample("jdk.ExecutionSample", 1);
  chunk.sample("jdk.ExecutionSample", 2);
  chunk.sample("jdk.ExecutionSample", 0);
  chunk.sample("org.example.Custom", 1);
  EXPECT_EQ(
      formats::to_folded(parse_profile(chunk.bytes(), "a.jfr").profile),
      "[no stack] 1\n[truncated];org.example.Main.main 1\norg.example.Main.main;org.example.Main.\u00e9\ufffd 1\n");
}

TEST(JfrReader, WeighsEachKindOfEventByItsOwnField) {
  ChunkWriter chunk;
  chunk.sample("profiler.WallClockSample", 1, "samples", 17);
  chunk.sample("jdk.ObjectAllocationInNewTLAB", 1, "tlabSize", 4000);
  chunk.sample("jdk.ObjectAllocationOutsideTLAB", 1, "allocationSize", 500);
  chunk.sample("jdk.ObjectAllocationSample", 1, "weight", 4400);  // Another estimate of the same bytes.
  chunk.sample("jdk.JavaMonitorEnter", 1, "duration", 3);         // In ticks of a microsecond.
  chunk.sample("profiler.Malloc", 1, "size", 64);
  const Profile profile = parse_profile(chunk.bytes(), "a.jfr").profile;
  EXPECT_EQ(profile.total(), 17);
  EXPECT_EQ(sum_below(profile, "alloc_space"), 4500);
  EXPECT_EQ(sum_below(profile, "wait"), 3000);
  EXPECT_EQ(sum_below(profile, "malloc_space"), 64);
  EXPECT_FALSE(profile.find_type("cpu"));
}

TEST(JfrReader, GivesEachChunkItsOwnConstantsAndTypes) {
  ChunkWriter chunk;
  chunk.sample("jdk.ExecutionSample", 1);
  const std::string real = real_recording();
  const double alone = parse_profile(real, "a.jfr").profile.total();
  const Profile joined = parse_profile(real + chunk.bytes() + real, "a.jfr").profile;
  EXPECT_EQ(alone, 239);  // As `jfr summary` counts them.
  EXPECT_EQ(joined.total(), 2 * alone + 1);
  EXPECT_EQ(sum_below(joined, "cpu", "org.example.Main.main"), 1);
  EXPECT_EQ(parse_profile(real + chunk.bytes(), "a.jfr", {.thread = "^worker$"}).profile.total(), 1);
}

TEST(JfrReader, ReadsWhatAKilledJvmHadFlushed) {
  ChunkWriter chunk;
  chunk.sample("jdk.ExecutionSample", 1);
  std::string bytes = chunk.bytes() + "half an event";
  bytes[64] = 5;
  const formats::ProfileFile file = parse_profile(bytes, "a.jfr");
  EXPECT_EQ(file.profile.total(), 1);
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("not finished")));
}

TEST(JfrReader, NamesThePlaceAndCauseOfDamage) {
  const std::string whole = ChunkWriter().bytes();
  EXPECT_THAT(refusal_of(whole + whole.substr(0, 100)),
              HasSubstr("bad.jfr, byte " + std::to_string(whole.size()) + ": the file ends inside a JFR chunk"));
  EXPECT_THAT(refusal_of(whole + "junk"), HasSubstr("no JFR chunk starts here"));
  EXPECT_THAT(refusal_of(std::string(whole).replace(68, 1, 1, '\0')),
              HasSubstr("byte 68: an event has an impossible size"));
  EXPECT_THAT(refusal_of(std::string(whole).replace(5, 1, 1, '\0')), HasSubstr("version 0.1"));
  EXPECT_THAT(refusal_of(std::string(whole).replace(8, 1, 1, '\1')), HasSubstr("limit of 4 GiB"));
}

TEST(JfrReader, RefusesSmallFilesThatDescribeEndlessWork) {
  ChunkWriter recursive;
  recursive.declare(50, "Loop", {{"self", 50}});
  recursive.constant(50, 1, "x");
  EXPECT_THAT(refusal_of(recursive.bytes()), HasSubstr("limit of 32 levels"));

  ChunkWriter shared_name;
  shared_name.constant(ChunkWriter::kClass, 2, utf8(std::string(100'000, 'c')));
  std::string frames;
  for (std::uint64_t method = 10; method < 2010; ++method) {
    shared_name.constant(ChunkWriter::kMethod, method, utf8("m") + numbers({2}));
    frames += numbers({1, method});
  }
  shared_name.constant(ChunkWriter::kTrace, 3, numbers({2000}) + frames + numbers({0}));
  shared_name.sample("jdk.ExecutionSample", 3);
  EXPECT_THAT(refusal_of(shared_name.bytes()), HasSubstr("expand past the limit"));
}

TEST(JfrReader, ReadsOrRefusesEveryMutation) {
  ChunkWriter chunk;
  chunk.sample("jdk.ExecutionSample", 1);
  chunk.sample("jdk.ThreadPark", 2, "duration", 9);
  const std::string whole = chunk.bytes();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = whole;
    for (int edit = 0; edit <= round % 3; ++edit)
      bytes[4 + random() % (bytes.size() - 4)] = static_cast<char>(random());
    const std::string answer = refusal_of(bytes);
    refused += answer != "accepted" ? 1 : 0;
    ASSERT_TRUE(answer == "accepted" || answer.starts_with("bad.jfr")) << answer;
  }
  EXPECT_GT(refused, 200);
  EXPECT_LT(refused, 2000);
}

TEST(JfrReader, SkipsAsFarAsItWouldRead) {
  std::mt19937_64 random(5);
  const formats::Input input(nullptr, "numbers");
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes;
    for (int at = 0; at < 400; ++at) bytes += static_cast<char>(random() % 8 > trial % 8U ? random() | 0x80 : random());
    formats::jfr::Cursor skipping(bytes, input, 0), reading = skipping;
    const std::uint64_t count = random() % 44;
    skipping.skip_numbers(count);
    for (std::uint64_t left = count; left > 0; --left) reading.number();
    ASSERT_EQ(skipping.position(), reading.position()) << "trial " << trial;
  }
}

TEST(JfrReader, GivesGeneratedClassesTheSameNameInEveryRun) {
  for (const char* raw :
       {"a/B$$Lambda$14+0x0000000800c01200/1268959798", "a.B$$Lambda/0x00007f2c", "a/B$$Lambda$1/42"}) {
    EXPECT_EQ(formats::jfr::class_name(raw), "a.B$$Lambda");
  }
  EXPECT_EQ(formats::jfr::class_name("java/lang/invoke/LambdaForm$MH+0x0000000800c0/7"),
            "java.lang.invoke.LambdaForm$MH");
}

}  // namespace
}  // namespace whyslow::testing
