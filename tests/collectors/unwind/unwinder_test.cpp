// These need no other process, so that they also run under qemu-user; see scripts/test-aarch64.

#include "collectors/unwind/unwinder.h"

#include <alloca.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <link.h>
#include <pthread.h>

#include <csignal>
#include <random>
#include <thread>

namespace whyslow::unwind {
namespace {

AddressSpace own_address_space() {
  AddressSpace space;
  const auto add_object = [](dl_phdr_info* object, size_t, void* into) {
    const char* path = *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe";
    const auto module = std::make_shared<Module>(path, Descriptor(open(path, O_RDONLY)));
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      const std::uint64_t start = object->dlpi_addr + segment.p_vaddr;
      static_cast<AddressSpace*>(into)->map(start, start + segment.p_memsz, segment.p_offset, module);
    }
    return 0;
  };
  dl_iterate_phdr(add_object, &space);
  return space;
}

struct Snapshot {
  Registers registers{};
  std::string stack;
};
Snapshot snapshot;

[[gnu::noinline, gnu::no_sanitize_address]] void copy_stack() {
  const auto* end = reinterpret_cast<const volatile char*>(pthread_self());  // It lies just above a thread's stack.
  snapshot.stack.clear();
  for (auto* byte = reinterpret_cast<const volatile char*>(snapshot.registers.sp()); byte < end; ++byte) {
    snapshot.stack.push_back(*byte);
  }
}

// The barriers rule out tail calls.
[[gnu::noinline]] void take_snapshot() {
  snapshot.registers = {};
  read_own_registers(snapshot.registers);
  copy_stack();
  asm volatile("");
}

[[gnu::noinline]] void recurse(int depth) {
  depth == 0 ? take_snapshot() : recurse(depth - 1);
  asm volatile("");
}

[[gnu::noinline]] void with_variable_frame(size_t bytes) {
  void* scratch = alloca(bytes);
  snapshot.registers = {};
  read_own_registers(snapshot.registers);
  copy_stack();
  asm volatile("" : : "r"(scratch));
}

[[gnu::noinline]] void over_stale_frames() {
  recurse(30);
  with_variable_frame(700);
  asm volatile("");
}

[[gnu::noinline]] void interrupted() {
  const auto handler = [](int, siginfo_t*, void* context) {
    read_context(*static_cast<ucontext_t*>(context), snapshot.registers);
    copy_stack();
  };
  snapshot.stack.reserve(8 << 20);  // The handler must not allocate.
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGUSR2, &action, nullptr);
  raise(SIGUSR2);
  asm volatile("");
}

class Unwinder : public ::testing::Test {
 protected:
  CallStack walked(size_t bytes = std::string::npos) const {
    CallStack stack;
    walk(space, snapshot.registers, {snapshot.registers.sp(), std::string_view(snapshot.stack).substr(0, bytes)},
         stack);
    return stack;
  }

  template <typename Function>
  long frames_in(const CallStack& stack, Function* function) const {
    const Location start = space.find_code(reinterpret_cast<std::uint64_t>(function));
    return std::ranges::count_if(stack.frames, [&](const Location& frame) {
      return frame.module == start.module && frame.module->start_of_function_at(frame.address) == start.address;
    });
  }

  AddressSpace space = own_address_space();
};

TEST_F(Unwinder, ReachesTheThreadsEntry) {
  std::thread(recurse, 20).join();
  EXPECT_TRUE(walked().complete());
  EXPECT_EQ(frames_in(walked(), recurse), 21);
}

TEST_F(Unwinder, ShortCopyIsCutAndKeepsItsInnerFrames) {
  std::thread(recurse, 200).join();
  const CallStack stack = walked(512);
  EXPECT_EQ(stack.end, CallStack::End::cut);
  EXPECT_THAT(frames_in(stack, recurse), ::testing::AllOf(::testing::Gt(0), ::testing::Lt(200)));
}

TEST_F(Unwinder, StartsFromASignalsContext) {
  std::thread(interrupted).join();
  EXPECT_TRUE(walked().complete());
  EXPECT_EQ(frames_in(walked(), interrupted), 1);
}

TEST_F(Unwinder, FindsAnUnknownFramePointerAmongStaleFrames) {
  std::thread(over_stale_frames).join();
  snapshot.registers.forget(kFramePointer);
  if (kReturnAddress != kProgramCounter) snapshot.registers.forget(kReturnAddress);
  const CallStack stack = walked();
  EXPECT_TRUE(stack.complete());
  EXPECT_EQ(frames_in(stack, over_stale_frames), 1);
  EXPECT_EQ(frames_in(stack, recurse), 0);
}

TEST_F(Unwinder, ShuffledStackEndsWithinItsBytes) {
  std::thread(recurse, 50).join();
  std::mt19937 random(7);
  const size_t words = snapshot.stack.size() / 8;
  for (int round = 0; round < 2000; ++round) {
    std::memmove(&snapshot.stack[random() % words * 8], &snapshot.stack[random() % words * 8], 8);
    ASSERT_LE(walked().frames.size(), words + 1);
  }
}

TEST(AddressSpace, NewMappingSplitsAnOldOne) {
  const auto old_code = std::make_shared<Module>("old", Descriptor()),
             new_code = std::make_shared<Module>("new", Descriptor());
  AddressSpace space;
  space.map(0x1000, 0x5000, 0, old_code);
  space.map(0x2000, 0x3000, 0x8000, new_code);
  using ::testing::FieldsAre;
  EXPECT_THAT(space.find_code(0x1fff), FieldsAre(old_code.get(), 0xfff));
  EXPECT_THAT(space.find_code(0x2010), FieldsAre(new_code.get(), 0x8010));
  EXPECT_THAT(space.find_code(0x3000), FieldsAre(old_code.get(), 0x2000));
  EXPECT_EQ(space.find_code(0x5000).module, nullptr);
}

}  // namespace
}  // namespace whyslow::unwind
