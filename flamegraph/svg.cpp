#include "flamegraph/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flamegraph/noise.h"
#include "flamegraph/picture.h"
#include "support/failure.h"

namespace whyslow::flamegraph {
namespace {

constexpr int kNarrowestPicture = 100;
constexpr int kWidestPicture = 1'000'000;

// Without a limit on frames, only --minwidth may leave any out.
size_t most_nodes_for(const SvgOptions& options) { return options.most_frames > 0 ? kMostNodes : SIZE_MAX; }

// Of one side alone, or else of the difference.
Picture laid_out(const CallTree& tree, std::optional<size_t> alone, const SvgOptions& options) {
  if (options.width < kNarrowestPicture || options.width > kWidestPicture) {
    throw Failure(fmt::format("--width must be between {} and {} pixels", kNarrowestPicture, kWidestPicture));
  }
  if (options.min_width < 0 || !std::isfinite(options.min_width)) throw Failure("--minwidth must be 0 or more");
  const Detail detail{options.min_width / (options.min_width_is_percent ? 100 : options.width - 2 * kPictureMargin),
                      options.most_frames};

  const Profile& profile = *tree.sources[alone.value_or(kHead)].profile;
  Picture picture{.functions = tree.functions,
                  .differential = !alone,
                  .unit = options.count_name,
                  .title = options.title,
                  .subtitle = options.subtitle,
                  .width = options.width,
                  .root_on_top = options.inverted};
  if (picture.unit.empty())
    picture.unit = profile.types().empty() ? "samples" : unit_of(profile.types()[profile.default_type()]);
  Layout layout = options.flame_chart && alone ? lay_out_in_order(tree, *alone, options.reverse, detail)
                  : options.reverse            ? lay_out_bottom_up(tree, self_costs(tree, alone), detail)
                                               : lay_out_top_down(tree, self_costs(tree, alone), detail);
  picture.boxes = std::move(layout.boxes);

  picture.caption = fmt::format("{} a function are {}.", options.inverted ? "Below" : "Above",
                                options.reverse ? "its callers" : "those that it calls");
  if (layout.crowded_out > 0) {
    picture.subtitle +=
        fmt::format(" (frames of up to {} are left out)", format_value(layout.crowded_out, picture.unit));
  }
  if (tree.left_out > 0) picture.subtitle += fmt::format(" ({} stands for narrow frames)", kLeftOutFrame);
  return picture;
}

}  // namespace

std::string to_svg(const CallTree& tree, std::size_t side, const SvgOptions& options) {
  Palette palette = named_palette(options.colors);
  Picture picture = laid_out(tree, side, options);
  picture.palette = std::move(palette);
  std::vector<std::uint8_t> colors(tree.functions.size());
  std::ranges::transform(tree.functions, colors.begin(), color_of);
  picture.colors.reserve(picture.boxes.size());
  for (const Box& box : picture.boxes) picture.colors.push_back(colors[box.function]);
  if (picture.title.empty()) {
    picture.title = options.flame_chart ? "Flame Chart" : options.inverted ? "Icicle Graph" : "Flame Graph";
  }
  picture.caption = fmt::format("Width is cost, {} in all. {} Left to right is {}.",
                                format_value(picture.boxes.front().cost.head, picture.unit), picture.caption,
                                options.flame_chart ? "time" : "by name");
  return draw(picture);
}

std::string to_diff_svg(const CallTree& tree, const SvgOptions& options) {
  Picture picture = laid_out(tree, {}, options);
  picture.palette = diff_palette();
  const auto noise = [](const Source& source) {
    return source.profile->types().empty() ? Noise{} : noise_of(source, source.profile->default_type());
  };
  const Noise base_noise = noise(tree.sources[kBase]);
  const Noise head_noise = noise(tree.sources[kHead]);
  for (const Box& box : picture.boxes) {
    const DiffColor direction = box.cost.head > box.cost.base ? kPaleMore : kPaleLess;
    picture.colors.push_back(stands_out(box.cost.base, base_noise, box.cost.head, head_noise) ? direction
                                                                                              : kWithinNoise);
  }
  if (picture.title.empty()) picture.title = "Differential Flame Graph";
  const Cost& total = picture.boxes.front().cost;
  picture.caption =
      fmt::format("Base {}, head {}. Width is each stack's larger cost; the strong part is the change. {}",
                  format_value(total.base, picture.unit), format_value(total.head, picture.unit), picture.caption);
  return draw(picture);
}

std::string to_svg(const Source& source, const SvgOptions& options) {
  return to_svg(CallTree({Source{}, source}, most_nodes_for(options)), kHead, options);
}

std::string to_diff_svg(const Source& base, const Source& head, const SvgOptions& options) {
  return to_diff_svg(CallTree({base, head}, most_nodes_for(options)), options);
}

}  // namespace whyslow::flamegraph
