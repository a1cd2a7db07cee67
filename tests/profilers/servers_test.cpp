#include "profilers/jvm/jmh_phases.h"
#include "profilers/select/profiled_servers.h"
#include "tests/profilers/recordings.h"

namespace whyslow::profilers {
namespace {

// `program serve` becomes a daemon that calls handle() for each byte from a client, on a loopback port that the kernel
// chooses. `program N` sends N, and waits for each answer in WAIT. The source given defines handle() and start().
class WithServer : public Recordings {
 protected:
  void compile_server(const std::string& source, const std::string& flags = "") {
    compile(R"(#include <arpa/inet.h>
      #include <poll.h>
      #include <pthread.h>
      #include <stdio.h>
      #include <sys/epoll.h>
      #include <sys/select.h>
      )" + spinner +
                source + R"(
      #ifndef WAIT
      #define WAIT
      #endif
      F void* converse(void* link) {
        for (char byte; read((long)link, &byte, 1) == 1;) { handle(); if (write((long)link, &byte, 1) != 1) break; }
        return 0;
      }
      F void ask(int link) { char byte = 0; if (write(link, &byte, 1) != 1) exit(1); WAIT; if (read(link, &byte, 1) != 1) exit(1); }
      int main(int count, char** words) {
        struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        int link = socket(AF_INET, SOCK_STREAM, 0);
        if (atoi(words[1]) > 0) {
          if (!fread(&address, size, 1, fopen("address", "r")) || connect(link, (void*)&address, size)) return 1;
          for (int left = atoi(words[1]); left > 0; left--) ask(link);
          return 0;
        }
        if (bind(link, (void*)&address, size) || listen(link, 8) || getsockname(link, (void*)&address, &size)) return 1;
        int ready[2]; char byte;
        if (pipe(ready) == 0 && fork()) return read(ready[0], &byte, 1) != 1;
        setsid();
        start();
        FILE* file = fopen("address", "w"); fwrite(&address, size, 1, file); fclose(file);
        if (write(ready[1], "", 1) != 1) return 1;
        for (pthread_t thread;;) pthread_create(&thread, 0, converse, (void*)(long)accept(link, 0, 0));
      })",
            flags);
  }

  void set_up(std::set<ProfileKind> kinds, Backend backend = Backend::automatic) {
    request = {.command = command_in_folder({"./program", "serve"}), .kinds = std::move(kinds), .backend = backend};
    ASSERT_TRUE(servers.emplace(request).set_up().ok());
    request.servers = &*servers;
  }

  Captures run_client(const std::string& line) {
    request.command = command_in_folder(launch::shell(line));
    Recording recording = record(request);
    outcome = recording.outcome;
    EXPECT_TRUE(outcome.ok());
    return std::move(recording.captures);
  }

  Request request;
  std::optional<ProfiledServers> servers;
};

TEST_F(WithServer, AllFourKindsCoverItForEachRunOnly) {
  compile_server(R"(
    pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
    F void start(void) { free(malloc(900 << 20)); work(200000); }
    F void handle(void) {
      pthread_mutex_lock(&table_lock); free(malloc(1 << 20)); work(clock() + 10000); usleep(1); pthread_mutex_unlock(&table_lock);
    })");
  set_up({kProfileKinds.begin(), kProfileKinds.end()});
  for (int run = 0; run < 2; ++run) {
    const Captures captures = run_client("./program 10 & ./program 10; wait");
    const Profile& cpu = captures.at(ProfileKind::cpu).profile;
    EXPECT_NEAR(total_under(cpu, sample_type::cpu, "handle", "[server program]"), 200e6, 50e6);
    EXPECT_EQ(total_under(cpu, sample_type::cpu, "work") - total_under(cpu, sample_type::cpu, "work", "handle"), 0);
    EXPECT_NEAR(servers->usage().user_ns + servers->usage().system_ns, 230e6, 40e6);
    const Profile& alloc = captures.at(ProfileKind::alloc).profile;
    EXPECT_NEAR(total_under(alloc, sample_type::alloc_bytes, "[server"), 20 << 20, 1 << 19);
    EXPECT_THAT(captures.at(ProfileKind::lock).locks,
                ::testing::Contains(::testing::Field(&LockSummary::name, "table_lock")));
    const Profile& wall = captures.at(ProfileKind::wall).profile;
    EXPECT_NEAR(wall.total(1), outcome.elapsed_ns, 0.1 * outcome.elapsed_ns);
    EXPECT_GT(share_under(wall, sample_type::elapsed, "handle"), 0.6);
  }
}

TEST_F(WithServer, AClientsWaitGoesToTheHandlerAndNotToBackgroundThreads) {
  for (const char* wait : {"", "poll((struct pollfd[]){{link, POLLIN}, {-1}}, 2, 9000)",
                           "fd_set set; FD_ZERO(&set); FD_SET(link, &set); select(link + 1, &set, 0, 0, 0)",
                           "struct epoll_event e = {EPOLLIN}; int p = epoll_create(1); epoll_ctl(p, 1, link, &e); "
                           "epoll_wait(p, &e, 1, -1); close(p)"}) {
    SCOPED_TRACE(wait);
    compile_server(std::string("#define WAIT ") + wait + R"(
      F void* tick(void* x) { for (;;) usleep(3000); }
      F void* scrub(void* x) { for (;;) work(clock() + 1000); }
      F void start(void) { pthread_t thread; pthread_create(&thread, 0, tick, 0); pthread_create(&thread, 0, scrub, 0); }
      F void handle(void) { usleep(50000); asm(""); })");
    set_up({ProfileKind::wall});
    const Profile wall = run_client("exec ./program 5").at(ProfileKind::wall).profile;
    EXPECT_GT(total_under(wall, sample_type::elapsed, "handle"), 200e6);
    EXPECT_LT(total_under(wall, sample_type::elapsed, "ask"), 50e6);
    EXPECT_EQ(total_under(wall, sample_type::wall, kUnseenProcessFrame), 0);
  }
}

TEST_F(WithServer, TheWaitForRequestsThatAreBrieferThanALookGoesToItToo) {
  compile_server("F void start(void) {} F void handle(void) { for (volatile int i = 0; i < 50000; i++); }");
  set_up({ProfileKind::wall});
  const Profile wall = run_client("exec ./program 8000").at(ProfileKind::wall).profile;
  EXPECT_LT(total_under(wall, sample_type::elapsed, "ask", "[socket]"),
            0.25 * total_under(wall, sample_type::elapsed, "[server"));
}

TEST_F(WithServer, AStaticServerHasTimeProfilesAndIsSaidToLackTheOthers) {
  compile_server("F void start(void) {} F void handle(void) { work(clock() + 20000); asm(\"\"); }", "-static");
  set_up({ProfileKind::cpu, ProfileKind::alloc});
  const Captures captures = run_client("./program 10; true");
  EXPECT_NEAR(total_under(captures.at(ProfileKind::cpu).profile, sample_type::cpu, "handle"), 200e6, 60e6);
  EXPECT_THAT(captures.at(ProfileKind::alloc).quality.notes, ::testing::Contains(HasSubstr("a server is left out")));
}

TEST_F(WithServer, ItsSamplesTakeTheClientsPhases) {
  compile_server("F void start(void) {} F void handle(void) { usleep(20000); asm(\"\"); }");
  set_up({ProfileKind::wall});
  request.phase_at = [&](std::uint64_t) { return fs::exists(folder / "warm") ? "measured" : "warm-up"; };
  const Profile whole = run_client("./program 10; touch warm; ./program 5").at(ProfileKind::wall).profile;
  std::map<std::string_view, double> handled;
  for (const std::string_view phase : {"warm-up", "measured"}) {
    Profile part;
    part.merge(whole,
               {.keep = [&](const Sample& sample) { return whole.label(sample.labels, label::phase) == phase; }});
    handled[phase] = total_under(part, sample_type::elapsed, "handle");
  }
  EXPECT_NEAR(handled["warm-up"] / handled["measured"], 2, 0.7);
}

TEST_F(WithServer, UnderJmhItCountsFromTheFirstMeasurementIteration) {
  compile_server("F void start(void) {} F void handle(void) { free(malloc(10 << 20)); }");
  set_up({ProfileKind::alloc});
  launch::Command jmh = command_in_folder(launch::shell(
      "echo '# Warmup Iteration   1:'; ./program 7; sleep 0.3; printf 'Iteration   1: '; sleep 0.3; ./program 3"));
  jmh.output = folder / "output";
  ASSERT_TRUE(jvm::run_jmh_beside_servers(request, jmh).ok());
  Captures captures{{ProfileKind::alloc, {Profile({sample_type::alloc_bytes})}}};
  add_servers(request, captures, kTimedPhase);
  EXPECT_NEAR(captures.at(ProfileKind::alloc).profile.total(), 30 << 20, 1 << 20);
}

TEST_F(WithServer, AWaitForAnyOtherProcessIsSaidToBeJustThat) {
  compile_server("F void start(void) {} F void handle(void) { usleep(50000); }");
  launch::Process stranger(command_in_folder({"./program", "serve"}));
  stranger.release();
  ASSERT_TRUE(stranger.wait().ok());
  const Capture wall = capture(ProfileKind::wall, "exec ./program 5");
  EXPECT_GT(total_under(wall.profile, sample_type::elapsed, "ask", kUnseenProcessFrame), 200e6);
  EXPECT_THAT(wall.quality.notes, ::testing::Contains(HasSubstr("a process that whyslow cannot see")));

  const Capture own = capture(ProfileKind::wall, "./program serve; exec ./program 5");
  EXPECT_EQ(total_under(own.profile, sample_type::wall, kUnseenProcessFrame), 0);
}

TEST_F(WithServer, ProfileCommandStartsAndEndsIt) {
  compile_server("F void start(void) {} F void handle(void) { work(clock() + 20000); asm(\"\"); }");
  const auto ran = run_whyslow({"profile", "--setup", "echo >> starts; ./program serve", "--cleanup", "echo >> ends",
                                "--runs", "3", "--runs-per-setup", "2", "--", "./program", "3"});
  ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
  EXPECT_EQ(read_file(folder / "starts") + read_file(folder / "ends"), "\n\n\n\n");
  EXPECT_THAT(read_file(folder / "whyslow-out/cpu.folded"),
              ::testing::ContainsRegex(R"(\[server program\];[^ ]*handle;work)"));
  EXPECT_EQ(sh("find /proc/[0-9]*/exe -lname $PWD/program 2>/dev/null || true"), "");

  const auto failed = run_whyslow({"profile", "--setup", "echo no data; exit 4", "--", "true"});
  EXPECT_EQ(failed.outcome.code, 3);
  EXPECT_THAT(failed.errors, ::testing::ContainsRegex("--setup exited with status 4\n.*no data"));
}

}  // namespace
}  // namespace whyslow::profilers
