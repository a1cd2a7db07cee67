#include "workflows/diagnose/explain/user_code.h"

#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

#include <algorithm>

#include "collectors/profile/languages.h"
#include "collectors/symbols/names.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/diagnose/explain/thread_activity.h"

namespace whyslow::explain {
namespace {

bool is_runtime_module(std::string_view module) {
  const std::string_view name = module.substr(module.rfind('/') + 1);
  return starts_with_any(name, {"[", "libc.so", "libc-", "libm.so", "libm-", "libpthread", "libstdc++", "libc++",
                                "libgcc_s", "libgomp", "libomp", "ld-linux", "ld-musl", "libjvm", "libwhyslow"});
}

bool is_installed(std::string_view path) { return starts_with_any(path, {"/usr/", "/lib/", "/lib64/"}); }

// For frames without a source file.
bool has_library_name(std::string_view name) {
  static const absl::flat_hash_set<std::string_view> kCommonCalls{
      "start_thread", "clone",    "clone3", "read",   "write",  "fread", "fwrite", "fflush",    "printf",
      "fprintf",      "snprintf", "strlen", "strcmp", "memcmp", "qsort", "usleep", "nanosleep", "mmap",
      "munmap",       "syscall",  "open",   "close",  "poll",   "fsync", "(root)", "(program)"};
  return starts_with_any(name,
                         {"__", "_start", "_IO_", "_dl_", "std::", "pthread_", "core::", "alloc::", "runtime."}) ||
         kCommonCalls.contains(name) || activity_of_function(name) != Activity::computing;
}

bool is_platform_method(std::string_view name) {
  return starts_with_any(name, {"java.", "java/", "javax.", "jdk.", "jdk/", "sun.", "sun/", "com.sun.", "kotlin.",
                                "scala.", "org.openjdk.jmh."}) ||
         contains(name, ".jmh_generated.") || contains(name, "$$Lambda");
}

// How surely a frame is the user's. A profile's user code is the surest grade that it has at all.
enum class Grade { never, installed, outside, own };

// "fmt::v8::format" is "fmt::v7::format" after an upgrade.
std::string without_versioned_namespaces(std::string name) {
  static const RE2 versioned(R"(::(?:_?[vV]\d[\d_]*|__\d|__cxx11|lts_\d[\d_]*|\w*abi\w*_v\d[\d_]*)::)");
  while (RE2::Replace(&name, versioned, "::")) {
  }
  return name;
}

// Python's "parse.<listcomp>", Go's "words.Parse.func1" and Rust's "words::parse::{{closure}}".
std::string without_closure(std::string name) {
  static const RE2 closure(
      R"((?:\.<(?:lambda|genexpr|\w+comp)>|\.func\d[\d.]*|::\{\{closure\}\}|::\{closure#\d+\})+$)");
  RE2::Replace(&name, closure, "");
  return name;
}

// javac compiles a lambda in Parser.next to Parser.lambda$next$0.
std::string without_java_lambda(std::string name) {
  constexpr std::string_view kMark = "lambda$";
  const size_t at = name.find(kMark);
  if (at == std::string::npos) return name;
  name.erase(at, kMark.size());
  return name.substr(0, name.find('$', at));
}

}  // namespace

std::vector<bool> user_frames(const Profile& profile) {
  absl::flat_hash_set<StringId> modules_with_sources;
  for (size_t id = 0; id < profile.frame_count(); ++id) {
    const Frame& frame = profile.frame(static_cast<FrameId>(id));
    if (frame.file != StringId::empty) modules_with_sources.insert(frame.module);
  }
  const auto grade_of = [&](const Frame& frame) {
    const std::string_view name = profile.text(frame.function);
    const std::string_view file = profile.text(frame.file);
    const std::string_view module = profile.text(frame.module);
    if (name.empty() || name.front() == '[' || is_runtime_module(module) || is_platform_method(name))
      return Grade::never;
    if (file.empty() ? has_library_name(name) : is_installed(file) || file.front() == '<') return Grade::never;
    if (languages::is_runtime(file, module)) return Grade::never;
    if (is_installed(module) || languages::is_dependency(file) || languages::is_dependency(module))
      return Grade::installed;
    // Code without sources in a binary that has them was linked in from elsewhere.
    if (file.empty()) return modules_with_sources.contains(frame.module) ? Grade::outside : Grade::own;
    if (file.front() != '/') return Grade::own;
    // `go test` and `go run` build outside the repository.
    return !module.empty() && (module.front() != '/' || file.ends_with(".go")) ? Grade::outside : Grade::own;
  };
  std::vector<Grade> grades;
  Grade surest = Grade::installed;
  for (size_t id = 0; id < profile.frame_count(); ++id) {
    surest = std::max(surest, grades.emplace_back(grade_of(profile.frame(static_cast<FrameId>(id)))));
  }
  std::vector<bool> is_user;
  is_user.reserve(grades.size());
  for (const Grade grade : grades) is_user.push_back(grade == surest);
  return is_user;
}

std::string plain_name(std::string_view function) {
  std::string name = without_closure(symbols::function_name(function));
  // Go's, Java's and Rust's names have brackets that are neither parameters nor template arguments.
  if (!contains(name, ".(") && !contains(name, ".<") && !name.starts_with('<')) {
    name = symbols::without_template_arguments(symbols::simplified_name(name));
  }
  name = trim(std::string_view(name).substr(0, name.find("::" + std::string(symbols::kLambda))));
  return name.empty() ? std::string(function) : without_java_lambda(without_versioned_namespaces(std::move(name)));
}

}  // namespace whyslow::explain
