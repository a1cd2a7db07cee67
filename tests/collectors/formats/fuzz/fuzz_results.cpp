#include <cstdint>
#include <stdexcept>

#include "collectors/results/results.h"
#include "support/failure.h"
#include "workflows/store/run_folder/result_json.h"

// Any bytes are read or refused with a Failure, both as a harness's results and as a run folder's result.json.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  std::string written;
  try {
    if (!whyslow::results::parse(text, "input")) written = to_json(whyslow::parse_result(text, "input"));
  } catch (const whyslow::Failure&) {
    return 0;
  }
  if (!written.empty() && to_json(whyslow::parse_result(written, "written")) != written) {
    throw std::logic_error("result.json changed when it was read again");
  }
  return 0;
}
