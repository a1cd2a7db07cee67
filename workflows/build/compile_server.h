#pragma once

#include <list>
#include <thread>

#include "workflows/build/compiler_launcher.h"
#include "workflows/build/object_cache.h"

namespace whyslow::revisions {

// Answers the compilers of one build from the object cache, on a thread of its own, and adds their work to the trace.
// Leave both alone until it has finished.
class CompileServer {
 public:
  // Its files go into `scratch`.
  CompileServer(fs::path scratch, ObjectCache& cache, Trace& trace);
  ~CompileServer() { finish(); }

  std::string address() const;

  struct Counts {
    size_t compiled = 0;
    size_t failed = 0;
    size_t most_at_once = 0;
    std::chrono::nanoseconds compiling{};
  };
  Counts finish();

 private:
  struct Client {
    enum class Step { request, preprocessor, launcher, compiler };

    Descriptor socket;
    Step awaited = Step::request;
    Compilation compilation;
    std::optional<LaunchedCompilation> launched;
    fs::path trace_file;
    std::chrono::system_clock::time_point started;

    void tell(CompileMessage message, const std::string& command = {}) const;
    fs::path errors_file() const { return trace_file.string() + WHYSLOW_ERRORS_SUFFIX; }
  };

  void serve();
  // These two return false when the client is done with.
  bool receive(Client& client, std::string_view packet);
  bool answer_request(Client& client, std::string_view packet);
  bool start_launcher(Client& client);
  void end(const Client& client, std::string_view message);

  fs::path scratch_;
  Descriptor scratch_descriptor_;
  ObjectCache& cache_;
  Trace& trace_;
  Descriptor listener_;
  Descriptor stop_;
  std::list<Client> clients_;
  size_t requests_ = 0;
  Counts counts_;
  std::thread thread_;
};

}  // namespace whyslow::revisions
