#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>

#include "flamegraph/html.h"
#include "flamegraph/svg.h"
#include "support/files.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/commands/reading_options.h"

namespace whyslow::commands {
namespace {

void declare_flamegraph(po::options_description& options) {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  auto add = options.add_options();
  add("output,o", text("FILE"), "OUT.svg or OUT.html (default: SVG on standard output)");
  add("title", text("TEXT"), "the heading");
  add("subtitle", text("TEXT"), "a second heading");
  add("width", po::value<int>()->value_name("PIXELS"), "the width of the image (default: 1200)");
  add("minwidth", text("SIZE"), "leave out narrower frames: pixels, or a share such as 0.5% (default: 0.1)");
  add("countname", text("TEXT"), "the unit in tooltips (default: the profile's own)");
  add("colors", text("PALETTE"), "a palette of flamegraph.pl, such as hot, mem, io or java");
  add("color", text("PALETTE"), "another name for --colors");
  add("hash", "has no effect: colours always follow names");
  add("reverse", "merge the stacks from their leaves");
  add("inverted", "put the root at the top");
  add("flamechart", "keep the samples in their order, and merge only neighbours");
  declare_reading_options(options);
}

flamegraph::SvgOptions svg_options_from(const Arguments& arguments) {
  flamegraph::SvgOptions options;
  options.title = arguments.get("title");
  options.subtitle = arguments.get("subtitle");
  options.width = arguments.get("width", options.width);
  options.count_name = arguments.get("countname");
  options.colors = arguments.get("colors", arguments.get("color"));
  options.reverse = arguments.has("reverse");
  options.inverted = arguments.has("inverted");
  options.flame_chart = arguments.has("flamechart");
  if (!arguments.has("minwidth")) return options;
  const std::string size = arguments.get("minwidth");
  options.min_width_is_percent = size.ends_with('%');
  options.min_width = parse_number<double>(trim(size, "% ")).value_or(-1);
  if (!(options.min_width >= 0)) throw Failure(fmt::format("--minwidth takes pixels or a percentage, not '{}'", size));
  return options;
}

bool names_a_page(const std::string& path, const Arguments& arguments) {
  const auto ends_in = [&](std::string_view ending) { return boost::algorithm::iends_with(path, ending); };
  if (ends_in(".svg") || !fs::path(path).has_extension()) return false;
  if (!ends_in(".html") && !ends_in(".htm")) throw Failure(fmt::format("-o takes OUT.svg or OUT.html, not '{}'", path));
  for (const char* option :
       {"subtitle", "width", "minwidth", "countname", "colors", "color", "reverse", "inverted", "flamechart"}) {
    if (arguments.has(option))
      throw Failure(fmt::format("--{} is for SVG output; the page has controls of its own", option));
  }
  return true;
}

void refuse_negative_values(const Profile& profile) {
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    if (profile.value(at, profile.default_type()) >= 0) continue;
    throw Failure("the profile has negative values, which have no width. Give the two sides to 'whyslow diff'.");
  }
}

std::string draw(const formats::ProfileFile& file, bool is_page, const flamegraph::SvgOptions& svg) {
  const std::string page_title = svg.title.empty() ? "Flame Graph" : svg.title;
  if (!file.two_columns)
    return is_page ? flamegraph::to_html(file.profile, page_title) : flamegraph::to_svg({&file.profile}, svg);
  Profile before = file.profile;
  before.set_default_type(0);
  refuse_negative_values(before);
  const flamegraph::Graph graph{.kind = "samples", .base = {{&before}}, .head = {{&file.profile}}};
  return is_page ? flamegraph::viewer_page(page_title, "null", {&graph, 1})
                 : flamegraph::to_diff_svg({&before}, {&file.profile}, svg);
}

ExitStatus run_flamegraph(const Arguments& arguments) {
  const std::string output = output_path(arguments);
  const bool is_page = names_a_page(output, arguments);
  const flamegraph::SvgOptions svg = svg_options_from(arguments);
  formats::ReadOptions reading = reading_options(arguments);
  reading.keep_order = svg.flame_chart;
  const formats::ProfileFile file = read_operands(arguments, reading);
  refuse_negative_values(file.profile);
  write_output(output, draw(file, is_page, svg));
  if (!output.empty() && isatty(STDERR_FILENO) != 0) progress::note("wrote " + output);
  return ExitStatus::done;
}

const Registration flamegraph_command({
    .name = "flamegraph",
    .position = 50,
    .summary = "draw a profile of any known format",
    .usage = {"flamegraph [FILE...] [-o OUT.svg | -o OUT.html] [OPTIONS]"},
    .examples = {"whyslow flamegraph perf.data -o cpu.svg", "perf script | whyslow flamegraph --title Parser > cpu.svg",
                 "whyslow flamegraph recording.jfr --sample-type alloc_space -o alloc.html"},
    .declare = declare_flamegraph,
    .run = run_flamegraph,
});

}  // namespace
}  // namespace whyslow::commands
