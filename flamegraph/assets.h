#pragma once

#include <string_view>

// The files of viewer/dist, which the build embeds.
namespace whyslow::flamegraph::assets {

extern const std::string_view page_js;
extern const std::string_view page_css;
extern const std::string_view svg_js;

}  // namespace whyslow::flamegraph::assets
