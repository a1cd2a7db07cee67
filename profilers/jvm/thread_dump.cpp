#include "profilers/jvm/thread_dump.h"

#include <algorithm>

#include "collectors/formats/jfr_stacks.h"
#include "collectors/profile/capture.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::size_t kDumpedDepth = 1024;  // The default of MaxJavaStackTraceDepth.

// What lies between the mark and the first of the characters `ends`; empty without the mark.
std::string_view word_after(std::string_view text, std::string_view mark, std::string_view ends = " ") {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  return text.substr(0, text.find_first_of(ends));
}

// "main" #1 prio=5 os_prio=0 cpu=46.45ms elapsed=1.30s tid=0x7fb0b4018150 nid=0x6b3d runnable
DumpedThread parse_thread_heading(std::string_view line) {
  const std::size_t name_end = line.rfind('"');
  const std::string_view rest = line.substr(name_end);
  const std::string milliseconds = replace_all(std::string(word_after(rest, " cpu=", "m")), ",", ".");
  return {.name = line.substr(1, name_end - 1),
          .java_id = parse_number<std::uint64_t>(word_after(rest, "\" #")).value_or(0),
          .system_id = word_after(rest, " nid="),
          .cpu_ns = parse_number<double>(milliseconds).value_or(0) * 1e6};
}

}  // namespace

std::vector<DumpedThread> parse_thread_dump(std::string_view text) {
  std::vector<DumpedThread> threads;
  // A report of deadlocks repeats the stacks.
  for (const std::string_view line : split(text.substr(0, text.find("\nJNI global ref")), "\n")) {
    if (line.starts_with('"') && contains(line, " tid=")) {
      threads.push_back(parse_thread_heading(line));
    } else if (threads.empty()) {
      continue;
    } else if (line.starts_with("\tat ")) {
      threads.back().frames.push_back(line.substr(4));
    } else if (line.starts_with("   Mounted virtual thread")) {
      threads.back().frames.clear();  // Those were its carrier's.
    } else if (line.starts_with("\t- waiting") || line.starts_with("\t- parking")) {
      threads.back().waits_on = word_after(line, "(a ", " )");
    } else if (line.starts_with("   java.lang.Thread.State: ")) {
      threads.back().state = word_after(line, ": ");
    }
  }
  return threads;
}

StackId dumped_stack(const DumpedThread& thread, Profile& stacks) {
  StackId stack = StackId::root;
  if (thread.frames.size() >= kDumpedDepth) {
    stack = stacks.push(stack, stacks.intern(Frame{.function = stacks.intern(kTruncatedFrame)}));
  }
  for (auto frame = thread.frames.rbegin(); frame != thread.frames.rend(); ++frame) {
    const std::string_view method = frame->substr(0, frame->rfind('('));
    const std::size_t dot = std::min(method.rfind('.'), method.size());
    const std::string name = formats::jfr::class_name(method.substr(0, dot)).append(method.substr(dot));
    const auto line = parse_number<std::uint32_t>(word_after(frame->substr(method.size()), ":", ")"));
    stack = stacks.push(stack, stacks.intern(Frame{.function = stacks.intern(name), .line = line.value_or(0)}));
  }
  return stack;
}

}  // namespace whyslow::jvm
