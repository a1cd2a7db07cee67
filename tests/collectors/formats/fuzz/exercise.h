#pragma once

#include <cmath>
#include <stdexcept>

#include "collectors/formats/formats.h"
#include "collectors/formats/input.h"
#include "flamegraph/svg.h"
#include "support/failure.h"
#include "workflows/report/top/tables.h"

namespace whyslow::formats {

// Any bytes are refused with a Failure, or give a profile that can be drawn, listed, and written and read back
// with the same total. Returns whether they were read.
inline bool exercise(std::string_view bytes) {
  Profile profile;
  try {
    profile = parse_profile(bytes, "input", {.keep_order = bytes.size() % 2 == 0}).profile;
  } catch (const Failure&) {
    return false;
  }
  double size = 0;
  for (std::size_t at = 0; at < profile.samples().size(); ++at)
    size += std::abs(profile.value(at, profile.default_type()));
  if (parse_profile(to_pprof(profile), "pprof").profile.samples().size() > profile.samples().size()) {
    throw std::logic_error("pprof gained samples");
  }
  const std::string folded = to_folded(profile);
  // The comment keeps a first name such as "PERFILE2" from being another format's signature.
  const double total = folded.empty() ? 0 : parse_profile("#\n" + folded, "folded").profile.total();
  if (std::abs(total - profile.total()) > 1 + size * 1e-9 && size < 1e18) throw std::logic_error("the total changed");
  flamegraph::to_svg({&profile}, {.reverse = bytes.size() % 3 == 0, .flame_chart = bytes.size() % 4 == 0});
  top::functions_table(profile, {});
  return true;
}

}  // namespace whyslow::formats
