#include "profilers/cpu/pfm_encoding.h"

#include <perfmon/pfmlib_perf_event.h>

namespace whyslow::profilers {

const char* encode_with_pfm(const char* name, perf_event_attr* attributes) {
  pfm_perf_encode_arg_t encoding{};
  encoding.attr = attributes;
  encoding.size = sizeof encoding;
  int result = pfm_initialize();
  if (result == PFM_SUCCESS)
    result = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
  return result == PFM_SUCCESS ? nullptr : pfm_strerror(result);
}

}  // namespace whyslow::profilers
