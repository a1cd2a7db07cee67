#include "flamegraph/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "flamegraph/assets.h"
#include "flamegraph/pieces.h"
#include "support/columns.h"
#include "support/escape.h"
#include "support/text.h"

namespace whyslow::flamegraph {
namespace {

constexpr int kRow = 16;
constexpr double kCharacterWidth = 6.65;  // Of the labels' monospace font.
// A narrower box cannot be pointed at. It is a stroke in a path, which takes a tenth of the bytes, until a zoom widens
// it.
constexpr double kNarrowestElement = 1;

// Outer scopes and packages say least, so they go first. Of a dotted name, "Class.method" stays.
std::string fitted(std::string_view label, size_t room) {
  const bool scoped = !label.starts_with('[') && !contains(label, " (");
  while (scoped && count_columns(label) > room) {
    const size_t dot = label.find('.') < label.rfind('.') ? label.find('.') : std::string_view::npos;
    const size_t end = std::min({label.find("::"), label.find('/'), dot});
    if (end >= label.size() - 2) break;
    label.remove_prefix(end + (label[end] == ':' ? 2 : 1));
  }
  return shorten_to(label, room);
}

class Painter {
 public:
  explicit Painter(const Picture& picture)
      : picture_(picture),
        total_(picture.boxes.front().cost.width),
        scale_(total_ > 0 ? (picture.width - 2 * kPictureMargin) / total_ : 0),
        top_(picture.subtitle.empty() ? 58 : 76),
        rows_(std::ranges::max(picture.boxes, {}, &Box::depth).depth + 1),
        bottom_(top_ + rows_ * kRow) {}

  std::string paint() && {
    svg_.reserve(64 * picture_.boxes.size());
    write_heading();
    write_legend();
    write_boxes();
    write_data();
    add("<script><![CDATA[{}]]></script>\n</svg>\n", assets::svg_js);
    return std::move(svg_);
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    svg_ += fmt::format(format, std::forward<Values>(values)...);
  }

  int y_of(const Box& box) const {
    return picture_.root_on_top ? top_ + box.depth * kRow : bottom_ - (box.depth + 1) * kRow;
  }

  void write_heading() {
    add(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12">
<style>#frames{{cursor:pointer;font-family:monospace;font-size:11px}}#frames text,.part{{pointer-events:none}}
#frames path{{stroke-width:{2}}}#frames rect:hover{{opacity:.75}}#cursor{{stroke:#c026d3;stroke-width:2}}.faint{{opacity:.25}}.note{{fill:#5b6069}}.button{{fill:#1a62b8;cursor:pointer}}
)",
        picture_.width, bottom_ + 30, kRow - 1);
    for (size_t color = 0; color < picture_.palette.colors.size(); ++color) {
      add(".c{}{{fill:{}}}", color, picture_.palette.colors[color]);
    }
    add("</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    add("<text id=\"title\" x=\"{}\" y=\"24\" font-size=\"17\" font-weight=\"bold\">{}</text>\n", kPictureMargin,
        escape_html(picture_.title));
    if (!picture_.subtitle.empty()) {
      add("<text id=\"subtitle\" class=\"note\" x=\"{}\" y=\"43\">{}</text>\n", kPictureMargin,
          escape_html(picture_.subtitle));
    }
    add("<text class=\"note\" x=\"{}\" y=\"{}\">{}</text>\n", kPictureMargin, bottom_ + 20,
        escape_html(picture_.caption));
  }

  void write_legend() {
    int x = kPictureMargin;
    for (const Palette::Key& key : picture_.palette.legend) {
      const auto explains = [&](size_t color) { return color >= key.first && color <= key.last; };
      if (!picture_.differential && std::none_of(picture_.colors.begin() + 1, picture_.colors.end(), explains))
        continue;
      add(R"(<rect x="{}" y="{}" width="11" height="11" class="c{}"/><text class="note" x="{}" y="{}">{}</text>)", x,
          top_ - 22, key.first, x + 15, top_ - 12, key.meaning);
      x += 30 + 7 * key.meaning.size();
    }
  }

  void write_boxes() {
    add("\n<g id=\"frames\">\n");
    if (total_ == 0) add("<text x=\"{}\" y=\"{}\">No samples</text>\n", kPictureMargin, top_ + 12);
    std::vector<std::string> strokes(picture_.palette.colors.size());
    for (size_t at = 0; at < picture_.boxes.size() && total_ > 0; ++at) {
      const Box& box = picture_.boxes[at];
      const size_t color = picture_.colors[at];
      const double x = kPictureMargin + box.start * scale_;
      const double width = box.cost.width * scale_;
      const bool changed = picture_.differential && color != kWithinNoise;
      const double change = changed ? std::abs(box.cost.head - box.cost.base) * scale_ : 0;
      if (width >= kNarrowestElement) {
        write_element(box, color, x, width, change);
      } else {
        append_pieces(strokes[change > width / 2 ? color + 1 : color], "M", Pixels{x}, " ", y_of(box) + kRow / 2 - 1,
                      ".5h", Pixels{width});
      }
    }
    for (size_t color = 0; color < strokes.size(); ++color) {
      if (strokes[color].empty()) continue;
      add(R"(<path stroke="{}" d=")", picture_.palette.colors[color]);
      svg_.append(strokes[color]).append("\"/>\n");
    }
    add("</g>\n");
  }

  void write_element(const Box& box, size_t color, double x, double width, double change) {
    const double drawn = width > 3 ? width - 0.5 : width;
    const std::string_view name = picture_.functions[box.function].name;
    const std::string figure = picture_.differential ? format_delta(box.cost.base, box.cost.head, picture_.unit)
                                                     : format_value(box.cost.head, picture_.unit);
    start_rectangle(box, x, drawn);
    append_pieces(svg_, "c", color, "\"><title>");
    write_tooltip(name, box.cost, figure);
    svg_ += "</title></rect>";
    if (change > 0) {
      start_rectangle(box, x, std::min(change, drawn));
      append_pieces(svg_, "part c", color + 1, "\"/>");
    }
    if (const int room = (width - 5) / kCharacterWidth; room >= 3) {
      std::string label = short_name(name);
      const bool has_figure = !picture_.differential || change > 0;
      if (has_figure && std::cmp_less_equal(count_columns(label) + figure.size() + 3, room)) label += " · " + figure;
      append_pieces(svg_, "<text x=\"", Pixels{x + 3}, "\" y=\"", y_of(box) + 11, "\">");
      append_html(svg_, fitted(label, room));
      svg_ += "</text>";
    }
    svg_ += '\n';
  }

  // Up to the name of its class.
  void start_rectangle(const Box& box, double x, double width) {
    append_pieces(svg_, "<rect x=\"", Pixels{x}, "\" y=\"", y_of(box), "\" width=\"", Pixels{width}, "\" height=\"",
                  kRow - 1, "\" class=\"");
  }

  void write_tooltip(std::string_view name, const Cost& cost, std::string_view figure) {
    append_html(svg_, name);
    svg_ += " (";
    if (picture_.differential) {
      append_html(svg_, format_value(cost.base, picture_.unit));
      svg_ += " → ";
      append_html(svg_, format_value(cost.head, picture_.unit));
      svg_ += ", ";
    }
    append_html(svg_, figure);
    if (!picture_.differential) append_pieces(svg_, ", ", Hundredths{100 * cost.head / total_}, "%");
    svg_ += ')';
  }

  // The Picture of viewer/src/svg/picture.ts.
  void write_data() {
    add(R"(<script type="application/json" id="data">{{"unit":{},"differential":{},"left":{},"width":{},"rootY":{},"step":{},"characterWidth":{},"boxes":[)",
        json_string(picture_.unit), picture_.differential, kPictureMargin, picture_.width - 2 * kPictureMargin,
        y_of(picture_.boxes.front()), picture_.root_on_top ? kRow : -kRow, kCharacterWidth);
    std::vector<int> name_numbers(picture_.functions.size(), -1);
    std::vector<std::string_view> names;
    std::vector<double> next_start(rows_ + 1);
    for (size_t at = 0; at < picture_.boxes.size(); ++at) {
      const Box& box = picture_.boxes[at];
      if (name_numbers[box.function] < 0) {
        name_numbers[box.function] = static_cast<int>(names.size());
        names.push_back(picture_.functions[box.function].name);
      }
      append_pieces(svg_, name_numbers[box.function], ",", box.depth, ",", picture_.colors[at], ",",
                    figure_of(box.start - next_start[box.depth]), ",", figure_of(box.cost.width), ",");
      if (picture_.differential) append_pieces(svg_, figure_of(box.cost.base), ",", figure_of(box.cost.head), ",");
      next_start[box.depth] = box.start + box.cost.width;
      next_start[box.depth + 1] = box.start;
    }
    svg_.back() = ']';
    svg_ += ",\"names\":[";
    for (const std::string_view name : names) write_name(name);
    svg_.back() = ']';
    svg_ += "}</script>\n";
  }

  // Without the noise of adding fractions.
  Figure figure_of(double value) const { return {value < total_ * 1e-12 ? 0 : value}; }

  void write_name(std::string_view name) {
    if (const std::string label = contains(name, "<") ? short_name(name) : ""; !label.empty() && label != name) {
      add("[{},{}]", json_string(name), json_string(label));
    } else {
      append_json(svg_, name);
    }
    svg_ += ',';
  }

  const Picture& picture_;
  const double total_;
  const double scale_;
  const int top_;
  const int rows_;
  const int bottom_;
  std::string svg_;
};

}  // namespace

std::string draw(const Picture& picture) { return Painter(picture).paint(); }

}  // namespace whyslow::flamegraph
