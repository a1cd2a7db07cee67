#include "profilers/runtimes/runtimes.h"

#include "collectors/profile/languages.h"

namespace whyslow::runtimes {
namespace {

constexpr Runtime kRuntimes[] = {
    {languages::kPython, make_python},
    {languages::kNode, make_node},
    {kJava, nullptr, java_profiler},
};

const Runtime* find_with_own_profiler(const auto& fits) {
  for (const Runtime& runtime : kRuntimes) {
    if (runtime.own_profiler != nullptr && fits(runtime)) return &runtime;
  }
  return nullptr;
}

}  // namespace

std::span<const Runtime> all() { return kRuntimes; }

const Runtime* with_own_profiler(const profilers::Request& request) {
  return find_with_own_profiler([&](const Runtime& runtime) {
    if (request.runtime) return *request.runtime == runtime.name;
    return request.leaves_choice_of_profiler() && runtime.own_profiler().is_started_by(request.command);
  });
}

const Runtime* with_own_profiler(const profilers::Request& request, pid_t pid) {
  return find_with_own_profiler([&](const Runtime& runtime) {
    return request.leaves_choice_of_profiler() && runtime.own_profiler().runs_in(pid);
  });
}

}  // namespace whyslow::runtimes
