// what: two plugins, found through RUNPATH, are loaded and unloaded in turn and so reuse the same addresses
// build: g++ -std=c++17 -O2 -g -shared -fPIC -DPLUGIN=alpha_work {src} -o {dir}/libalpha.so && g++ -std=c++17 -O2 -g -shared -fPIC -DPLUGIN=omega_work {src} -o {dir}/libomega.so && g++ -std=c++17 -O2 -g -pthread {src} -o {out} -ldl -Wl,--enable-new-dtags,-rpath,{dir}
// kind: cpu
// expect: alpha_work 0.25
// expect: omega_work 0.75
// root: main
#include <dlfcn.h>

#include <cstdio>
#include <ctime>

#ifdef PLUGIN

#include "spin.h"

extern "C" void PLUGIN(double seconds) { spin(seconds); }

#else

[[gnu::noipa]] bool run_plugin(const char* file, const char* symbol, double seconds) {
  void* library = dlopen(file, RTLD_NOW);
  if (!library) return false;
  const auto work = reinterpret_cast<void (*)(double)>(dlsym(library, symbol));
  if (!work) return false;
  work(seconds);
  dlclose(library);
  return dlopen(file, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}

int main() {
  bool ok = true;
  for (int round = 0; round < 3; ++round) {
    ok &= run_plugin("libalpha.so", "alpha_work", 0.05);
    ok &= run_plugin("libomega.so", "omega_work", 0.15);
  }
  std::puts(ok ? "ok" : "a plugin was not found or stayed loaded");
  return ok ? 0 : 1;
}

#endif
