// Each file in programs/ is a way for a profiler to fail. It prints "ok" if it was not harmed, and its header gives:
//   build: a line that builds it; each such line is a test
//   kind: the profile to take
//   expect: a function, and the share of the profile whose stacks hold it; of wall time, only waits count
//   runs: how many to pool at least, for a share that rests on few samples
//   root: a frame that those stacks must reach
//   exit: its status, where that is not 0
// The shares are model-labelled, from how each program is built.

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "profilers/select/profilers.h"
#include "tests/profilers/profile_shares.h"
#include "tests/support/testing.h"

namespace whyslow::profilers {
namespace {

using Header = std::map<std::string, std::vector<std::string>>;

Header header_of(const fs::path& source) {
  Header header;
  const std::string text = read_file(source);
  for (const std::string_view line : split(text, "\n")) {
    if (!line.starts_with("// ")) break;
    const size_t colon = line.find(':');
    header[std::string(line.substr(3, colon - 3))].emplace_back(trim(line.substr(colon + 1)));
  }
  return header;
}

struct Subject {
  fs::path source;
  size_t build;
};
void PrintTo(const Subject& subject, std::ostream* out) {
  *out << subject.source.stem().string() << '_' << subject.build;
}

std::vector<Subject> subjects() {
  std::set<fs::path> sources(fs::directory_iterator(testing::source_path("tests/profilers/programs")), {});
  std::vector<Subject> all;
  for (const fs::path& source : sources) {
    for (size_t build = 0; source.extension() == ".cpp" && build < header_of(source)["build"].size(); ++build) {
      all.push_back({source, build});
    }
  }
  return all;
}

class Programs : public testing::FolderTest, public ::testing::WithParamInterface<Subject> {
 protected:
  void build() {
    std::string line = header["build"][GetParam().build];
    for (const auto& [name, path] :
         Header{{"{src}", {GetParam().source}}, {"{out}", {folder / "built"}}, {"{dir}", {folder.path()}}}) {
      line = replace_all(line, name, shell_line(path));
    }
    sh(line);
  }

  // Every run must be unharmed. Gives its number of samples.
  std::uint64_t add_run(std::optional<Profile>& pooled, ProfileKind kind, Backend backend) {
    sh("rm -f program && cp built program");
    Request request{.command = command_in_folder({"./program"}), .kinds = {kind}, .backend = backend};
    request.command.output = request.command.errors = folder / "output";
    const Recording recording = record(request);
    const Capture& capture = recording.captures.at(kind);
    EXPECT_EQ(read_file(folder / "output"), "ok\n");
    const int status = recording.outcome.code + (recording.outcome.end == launch::Outcome::End::exited ? 0 : 128);
    EXPECT_EQ(std::to_string(status), header.contains("exit") ? header["exit"][0] : "0");
    EXPECT_EQ(capture.quality.unavailable, "");

    if (!pooled) pooled = capture.profile.without_samples(capture.profile.types());
    pooled->merge(capture.profile, {.keep = [&](const Sample& sample) {
                    return capture.profile.label(sample.labels, label::state) != "running";
                  }});
    return capture.quality.samples;
  }

  std::vector<std::string> wrong_shares(const Profile& profile) {
    std::vector<std::string> wrong;
    const SampleType& type = profile.types()[profile.default_type()];
    for (const std::string& expectation : header["expect"]) {
      const auto words = split(expectation);
      const double share = testing::share_under(profile, type, words[0]);
      if (!(std::abs(share - parse_number<double>(words[1]).value()) <= kTolerance))
        wrong.push_back(fmt::format("{} has {}", expectation, share));
      for (const std::string& root : header["root"]) {
        if (testing::total_under(profile, type, words[0], root) < 0.9 * testing::total_under(profile, type, words[0]))
          wrong.push_back(fmt::format("{} does not reach {}", words[0], root));
      }
    }
    return wrong;
  }

  // On a busy machine the timer gives few samples. How many runs are pooled depends on that, and never on the shares.
  void check(ProfileKind kind, Backend backend) {
    constexpr int kMostRuns = 5;
    const std::uint64_t enough_samples = kind == ProfileKind::cpu ? 100 : 0;
    const int least_runs = header.contains("runs") ? std::stoi(header["runs"][0]) : 1;
    SCOPED_TRACE(backend == Backend::timer ? "timer" : "default backend");
    std::optional<Profile> pooled;
    std::uint64_t samples = 0;
    for (int run = 0; run < least_runs || (samples < enough_samples && run < kMostRuns); ++run)
      samples += add_run(pooled, kind, backend);
    EXPECT_THAT(wrong_shares(*pooled), ::testing::IsEmpty());
  }

  static constexpr double kTolerance = 0.1;
  Header header = header_of(GetParam().source);
};

TEST_P(Programs, AreUnharmedAndGetTheirShares) {
  build();
  const ProfileKind kind =
      *std::ranges::find(kProfileKinds, header["kind"][0], [](ProfileKind one) { return name_of(one); });
  check(kind, Backend::automatic);
  if (kind == ProfileKind::cpu) check(kind, Backend::timer);
}

INSTANTIATE_TEST_SUITE_P(All, Programs, ::testing::ValuesIn(subjects()), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace whyslow::profilers
