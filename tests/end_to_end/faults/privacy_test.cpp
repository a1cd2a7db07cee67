#include <arpa/inet.h>
#include <sys/socket.h>

#include "tests/end_to_end/faults/diagnosis.h"

namespace whyslow {
namespace {

using ::testing::HasSubstr;

TEST_F(Faults, RunFolderHoldsNoSecret) {
  sh("git remote add origin https://user:planted-in-url@example.invalid/repository.git");
  expect_right_answer(diagnosis("export SECRET=planted-in-environment"));
  const std::string content = sh("find whyslow-out -type f -exec zcat -f {} +");
  EXPECT_THAT(content, HasSubstr("wait_for_device"));
  EXPECT_FALSE(contains(content, "planted"));
}

TEST_F(Faults, TemporaryFilesAndTheCacheArePrivate) {
  expect_right_answer(diagnosis("umask 0", R"(--setup 'stat -c %a "$TMPDIR"/* "$XDG_CACHE_HOME"/* >> "$HOME/modes"')"));
  EXPECT_EQ(sh("sort -u \"$HOME/modes\""), "700\n");
}

TEST_F(Faults, NoSymbolServerIsAsked) {
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(server.get(), any_address, size), 0);
  ASSERT_EQ(listen(server.get(), 9), 0);
  ASSERT_EQ(getsockname(server.get(), any_address, &size), 0);

  sh(fmt::format("gcc -O2 -s bench.c -o stripped; DEBUGINFOD_URLS=http://127.0.0.1:{} {} profile -- ./stripped",
                 ntohs(address.sin_port), shell_line({{testing::whyslow_program()}})));
  EXPECT_THAT(read_file(folder / "whyslow-out/wall.folded"), HasSubstr("stripped"));
  EXPECT_FALSE(Descriptor(accept(server.get(), nullptr, nullptr)));
}

}  // namespace
}  // namespace whyslow
