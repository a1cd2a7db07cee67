#include "collectors/profile/languages.h"
#include "profilers/runtimes/python_traceback.h"
#include "profilers/select/profilers.h"
#include "tests/end_to_end/languages/toolchains.h"
#include "tests/profilers/profile_shares.h"

namespace whyslow::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Scripts : public FolderTest {
 protected:
  Captures profile(const std::string& line, std::set<ProfileKind> kinds, profilers::Backend backend = {}) {
    profilers::Request request{
        .command = command_in_folder(launch::shell(line)), .kinds = std::move(kinds), .backend = backend};
    request.command.output = request.command.errors = home / "output";
    profilers::Recording recording = profilers::record(request);
    output = read_file(home / "output");
    EXPECT_TRUE(recording.outcome.ok()) << output;
    return std::move(recording.captures);
  }

  // "file:line (first line)" of each frame of the function.
  static std::set<std::string> places_of(const Profile& profile, std::string_view function) {
    std::set<std::string> places;
    for (size_t id = 0; id < profile.frame_count(); ++id) {
      const Frame& frame = profile.frame(static_cast<FrameId>(id));
      if (profile.text(frame.function) != function) continue;
      places.insert(fs::path(profile.text(frame.file)).filename().string() + ':' + std::to_string(frame.line) + " (" +
                    std::to_string(frame.start_line) + ')');
    }
    return places;
  }

  std::string output;
};

TEST_F(Scripts, PythonsFunctionsAreSeenInThreadsInWaitsAndAboveNativeCode) {
  SKIP_UNLESS(python() + " -V", "Python");
  write_file(folder / "größe.py", R"(import os, threading, time, zlib
class Table:
    items = list(range(20000))
    def has(self, item):
        return item in self.items
def repeat(work):
    end = time.thread_time() + 0.2
    while time.thread_time() < end: work()
def search(): repeat(lambda: Table().has(-1))
def squeeze(): zlib.compress(noise)
def nap(): time.sleep(0.01)
noise = os.urandom(200000)
worker = threading.Thread(target=search)
worker.start()
worker.join()
repeat(squeeze)
for _ in range(20): nap()
print("done")
)");
  for (const auto backend : {profilers::Backend::automatic, profilers::Backend::timer}) {
    const Captures captures = profile(python() + " -I größe.py", {ProfileKind::cpu, ProfileKind::wall}, backend);
    const Profile &cpu = captures.at(ProfileKind::cpu).profile, &wall = captures.at(ProfileKind::wall).profile;
    EXPECT_EQ(output, "done\n");
    // It has no call and no loop, so a profiler that waits for the interpreter's next check never finds it running.
    EXPECT_NEAR(total_under(cpu, sample_type::cpu, "Table.has", "search.<lambda>"), 200e6, 100e6);
    EXPECT_THAT(places_of(cpu, "Table.has"), Contains("größe.py:5 (4)"));
    EXPECT_NEAR(total_under(cpu, sample_type::cpu, "squeeze", "deflate"), 200e6, 100e6);
    EXPECT_GT(total_under(wall, sample_type::wall, "nap", "[sleep]"),
              0.7 * total_under(wall, sample_type::wall, "[sleep]"));
    EXPECT_GT(total_under(wall, sample_type::wall, "nap", "[sleep]"), 50e6);
    EXPECT_EQ(total_under(cpu, sample_type::cpu, "Table.has", "_PyEval_EvalFrameDefault"), 0);
  }
}

TEST_F(Scripts, PythonsSmallObjectsAndForkedChildrenAreSeen) {
  SKIP_UNLESS(python() + " -V", "Python");
  write_file(folder / "a.py", R"(import os
def small(): return bytes(167)
if os.fork() == 0:
    for _ in range(200000): small()
    os._exit(0)
os.wait()
)");
  const Profile alloc = profile(python() + " a.py", {ProfileKind::alloc}).at(ProfileKind::alloc).profile;
  EXPECT_NEAR(total_under(alloc, sample_type::alloc_bytes, "small"), 45e6, 20e6);
}

TEST_F(Scripts, NodesInlinedFunctionsWorkersAndHeapAreSeenBehindAShell) {
  SKIP_UNLESS("node -v", "Node");
  write_file(folder / "a.js", R"(function checksum(text) {
  let sum = 7;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) % 1000003;
  return sum;
}
function rows() { return Array.from({ length: 100 }, () => new Array(100).fill(1)); }
const { Worker, isMainThread } = require("worker_threads");
const text = "word ".repeat(200);
if (isMainThread) new Worker(__filename).on("exit", () => console.log("done"));
else for (let round = 0; round < 40000; round++) globalThis.kept = round % 40 ? checksum(text) : rows();
)");
  const Profile cpu = profile("node a.js; exit", {ProfileKind::cpu}).at(ProfileKind::cpu).profile;
  EXPECT_EQ(output, "done\n");
  EXPECT_GT(total_under(cpu, sample_type::cpu, "checksum"), 0.3 * total_under(cpu, sample_type::cpu, "<a.js>"));
  EXPECT_THAT(places_of(cpu, "checksum"), Contains("a.js:3 (1)"));
  const Capture alloc = profile("node a.js; exit", {ProfileKind::alloc}).at(ProfileKind::alloc);
  EXPECT_THAT(alloc.quality.notes, ::testing::Each(::testing::Not(::testing::HasSubstr("could not enter"))));
  if (whyslow::testing::node_shows_allocations()) {
    EXPECT_NEAR(total_under(alloc.profile, sample_type::alloc_bytes, "rows"), 85e6, 25e6);
  } else {
    EXPECT_THAT(alloc.quality.unavailable, ::testing::HasSubstr("version 20"));
  }
  EXPECT_EQ(sh("ls"), "a.js\n");
}

TEST_F(Scripts, NodesOwnLocksAreLeftOutAndAnAddonsAreNot) {
  SKIP_UNLESS("node -v", "Node");
  write_file(folder / "addon.c", R"(#include <pthread.h>
#include <unistd.h>
pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
volatile int started;
void* look_up(void* unused) {
  started = 1;
  pthread_mutex_lock(&table);
  pthread_mutex_unlock(&table);
  return 0;
}
void* napi_register_module_v1(void* environment, void* exports) {
  pthread_t other;
  pthread_mutex_lock(&table);
  pthread_create(&other, 0, look_up, 0);
  while (!started) usleep(1000);
  usleep(400000);
  pthread_mutex_unlock(&table);
  pthread_join(other, 0);
  return exports;
}
)");
  sh("gcc -shared -fPIC addon.c -o addon.node");
  const Capture lock =
      profile(R"(node -e 'require("./addon.node"); for (let i = 0; i < 3e5; i++) (globalThis.all ??= []).push({ i })')",
              {ProfileKind::lock})
          .at(ProfileKind::lock);
  EXPECT_GT(lock.profile.total(), 0);
  EXPECT_DOUBLE_EQ(total_under(lock.profile, sample_type::lock_wait, "look_up"), lock.profile.total());
  EXPECT_THAT(lock.locks, ::testing::ElementsAre(::testing::Field(&LockSummary::name, HasSubstr("table"))));
}

TEST_F(Scripts, AServerIsSeenInEachRunThatItOutlives) {
  SKIP_UNLESS("node -v", "Node");
  write_file(
      folder / "server.js",
      R"(function answer() { for (const start = process.cpuUsage(); process.cpuUsage(start).user < 150e3;); return "done"; }
require("net").createServer((peer) => peer.end(answer())).listen("socket");
)");
  write_file(folder / "client.js", R"(require("net").connect("socket").resume();)");
  const auto ran = run_whyslow({"profile", "--kind", "cpu", "--runs", "2", "-o", "out", "--setup",
                                "rm -f socket; node server.js & until test -e socket; do sleep 0.05; done", "--",
                                "node", "client.js"});
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  EXPECT_THAT(read_file(folder / "out/cpu.folded"), HasSubstr("<server.js>;answer"));
  EXPECT_THAT(ran.output, ::testing::Not(HasSubstr("not visible")));
}

TEST_F(Scripts, ThoseOfARunningProcessAreSaidToBeUnseen) {
  SKIP_UNLESS("node -v && " + python() + " -V", "Node or Python");
  const std::vector<std::string> programs[] = {{python(), "-c", "open('ready', 'w')\nwhile True: pass"},
                                               {"node", "-e", "require('fs').writeFileSync('ready', ''); for (;;);"}};
  for (const std::vector<std::string>& program : programs) {
    launch::Process process(command_in_folder(program));
    process.release();
    sh("until test -e ready; do sleep 0.02; done; rm ready");
    const auto ran = run_whyslow({"profile", "--pid", std::to_string(process.pid()), "--duration", "1s"});
    EXPECT_THAT(ran.output, HasSubstr("are not visible, only the interpreter's; they are in a command")) << ran.errors;
  }
}

TEST_F(Scripts, AnotherInterpretersScriptIsSaidToBeUnseen) {
  SKIP_UNLESS("perl -v", "Perl");
  const auto notes = [&](const std::string& line) {
    return profile(line, {ProfileKind::cpu}).at(ProfileKind::cpu).quality.notes;
  };
  EXPECT_THAT(notes("perl -e '$x += $_ for 1..5e6'"), Contains(HasSubstr("script that Perl runs are not visible")));
  EXPECT_THAT(notes("head -c 50000000 /dev/zero | md5sum"), ::testing::Each(::testing::Not(HasSubstr("script"))));
}

TEST(Languages, KnowInterpretersByTheirFiles) {
  EXPECT_EQ(languages::interpreter_in("/opt/lib/libpython3.13t.so.1.0"), "Python");
  EXPECT_EQ(languages::interpreter_in("/usr/lib/libruby-3.1.so.3.1"), "Ruby");
  for (const char* other : {"/usr/bin/node_exporter", "/home/a/python-bench", "src/lua", "/usr/lib/libre2.so.9"})
    EXPECT_THAT(languages::interpreter_in(other), IsEmpty()) << other;
}

TEST(Tracebacks, MayBeCutOrDamaged) {
  Profile profile;
  runtimes::TracebackReader reader;
  const std::string whole = "Stack (most recent call first):\n  File \"/no/\\u20ac.py\", line ??? in f\n  ...\n";
  const auto frames = profile.frames_of(reader.read(whole, profile));
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(profile.function(frames[0]), kTruncatedFrame);
  EXPECT_EQ(profile.text(profile.frame(frames[1]).file), "/no/€.py");
  for (size_t length = 0; length < whole.find(" in f") + 5; ++length)
    EXPECT_EQ(reader.read(whole.substr(0, length), profile), StackId::root);
}

}  // namespace
}  // namespace whyslow::testing
