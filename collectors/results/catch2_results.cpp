#include <fmt/core.h>

#include <pugixml.hpp>

#include "collectors/results/catch2_wrapping.h"
#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// Catch2's XML and console reporters, in versions 2 and 3. The score is the mean of the samples.
namespace whyslow::results {
namespace {

constexpr int kDeepestSection = 100;

// The console's wrapping does not always show whether a long name had a space.
Score with_short_name(Score score) {
  score.short_name = replace_all(score.name, " ", "");
  return score;
}

struct Catch2Document {
  const Input& input;
  std::string_view text;
  ReportBuilder& builder;

  std::string_view place_of(const pugi::xml_node& node) const { return text.substr(node.offset_debug()); }

  Score read_benchmark(const pugi::xml_node& node) const {
    Score score{.name = node.attribute("name").value()};
    if (const pugi::xml_node failed = node.child("failed")) {
      score.error = fmt::format("it failed: {}", failed.attribute("message").value());
    } else {
      score.values = {read_printed(input, place_of(node), node.child("mean").attribute("value").value()).value};
      score.operations = node.attribute("samples").as_double() * node.attribute("iterations").as_double();
    }
    return score;
  }

  void read_below(const pugi::xml_node& parent, const std::string& scope, int depth) const {
    if (depth > kDeepestSection) {
      throw input.damaged(place_of(parent), fmt::format("the XML is nested more than {} deep", kDeepestSection));
    }
    for (const pugi::xml_node& node : parent.children()) {
      const std::string_view element = node.name();
      if (element == "BenchmarkResults") {
        Score score = read_benchmark(node);
        score.scope = scope;
        builder.add(with_short_name(std::move(score)));
      } else if (element == "TestCase" || element == "Section") {
        read_below(node, (scope.empty() ? "" : scope + "/") + node.attribute("name").value(), depth + 1);
      } else {
        read_below(node, scope, depth + 1);
      }
    }
  }
};

class Catch2Console {
 public:
  Catch2Console(const Input& input, ReportBuilder& builder) : input_(input), builder_(builder) {}

  void read(std::string_view line) {
    static const Pattern header(R"((benchmark name\s+)samples\s+iterations\s)");
    if (std::string_view name_column; header.match(line, name_column)) {
      in_table_ = true;
      has_analysis_ = !line.ends_with("mean");
      // Without analysis, the heading stands five places into its column.
      name_width_ = name_column.size() - kColumnGap - (has_analysis_ ? 0 : 5);
      rules_ = 0;
    } else if (line.starts_with("-----") || line.starts_with("=====")) {
      finish_row();
      // The first rule closes the table's header. Two more enclose the titles of the next test and its sections.
      in_table_ = in_table_ && ++rules_ == 1;
      has_totals_ = line.starts_with("=====");
      if (has_totals_) builder_.start_process();
      in_titles_ = !in_table_ && !in_titles_ && !has_totals_;
      if (in_titles_) scope_.clear();
    } else if (in_titles_) {
      scope_ += fmt::format("{}{}", scope_.empty() ? "" : "/", trim(line));
    } else if (in_table_ && rules_ > 0) {
      read_in_table(line);
    }
  }

  void finish() {
    if (row_ && row_->values.empty()) {
      throw input_.damaged(input_.lines().back(), fmt::format("'{}' has no result; the text is cut short", name()));
    }
    finish_row();
    if (!has_totals_ && !scope_.empty()) builder_.note_early_end(input_, "Catch2's totals");
  }

 private:
  static constexpr std::size_t kColumnGap = 2;

  // A row is its name's lines, the last with the counts; then a line of means and one of deviations. The benchmark's
  // own output may come after the name and after the counts.
  void read_in_table(std::string_view line) {
    static const Pattern counts(R"((.*?)\s+(\d+)\s+(\d+)\s+([\d.,]\S*) ([num]s|s|m)(?:\s.*)?$)");
    static const Pattern estimates(R"((.*?)\s+([\d.,]\S*) ([num]s|s|m)(?:\s+[\d.,]\S* (?:[num]s|s|m)){2}$)");
    static const Pattern late_figures(R"(.*\s\s[\d.,]+ (?:[num]s|s|m)$)");
    std::string_view text, samples, iterations, number, unit;
    if (estimates.match(line, text, number, unit)) {
      if (!row_) return builder_.leave_out(input_, line);
      // The name may go on beside the figures. Other output would have pushed them out of their columns.
      if (!text.empty() && line.size() <= counts_length_) pieces_.push_back(text);
      if (row_->values.empty()) return set_time(number, unit);
      finish_row();
    } else if (counts.match(line, text, samples, iterations, number, unit)) {
      finish_row();
      add_piece(text.empty() ? interrupted_ : in_name_column(text));
      if (pieces_.empty()) return builder_.leave_out(input_, line);
      row_ =
          Score{.operations = read_printed(input_, line, samples).value * read_printed(input_, line, iterations).value};
      counts_length_ = line.size();
      if (has_analysis_) return;
      set_time(number, unit);
      finish_row();
    } else if (const std::size_t failure = line.find("Benchmark failed ("); failure != std::string_view::npos) {
      text = in_name_column(line.substr(0, failure));
      if (!row_) add_piece(text.empty() ? interrupted_ : text);
      row_ = Score{.error = std::string(line.substr(failure))};
      finish_row();
    } else if (late_figures.match(line)) {
      interrupted_ = {};
      builder_.leave_out(input_, line);
    } else if (line.empty() && row_ && !row_->values.empty()) {
      finish_row();
    } else if (row_ || line.empty() || line.starts_with(' ')) {
      return;
    } else if (in_name_column(line).size() < line.size()) {
      interrupted_ = in_name_column(line);
    } else if (interrupted_.empty()) {
      add_piece(line);
    }
  }

  // Without what the benchmark printed after the column's padding.
  std::string_view in_name_column(std::string_view text) const {
    const bool has_more = text.size() > name_width_ && text.substr(name_width_).starts_with("  ");
    return trim(has_more ? text.substr(0, name_width_) : text);
  }

  // Lines before it that Catch2 would not have wrapped there are other output.
  void add_piece(std::string_view piece) {
    if (piece.empty()) return;
    if (!pieces_.empty() && !catch2::wraps_before(pieces_.back(), piece, name_width_)) pieces_.clear();
    pieces_.push_back(piece);
  }

  void set_time(std::string_view number, std::string_view unit) {
    if (unit == "m" && input_.may_be_cut(unit)) throw input_.damaged(number, "this row is cut short");
    const Score time = read_time(input_, "", number, unit == "m" ? "min" : unit);
    row_->values = time.values;
    row_->resolution = time.resolution;
  }

  std::string name() const { return catch2::unwrap(pieces_, name_width_); }

  void finish_row() {
    if (!row_) return;
    row_->name = name();
    row_->scope = scope_;
    if (row_->values.empty() && row_->error.empty()) row_->error = "it ended without a result";
    builder_.add(with_short_name(std::move(*row_)));
    row_.reset();
    pieces_.clear();
    interrupted_ = {};
  }

  const Input& input_;
  ReportBuilder& builder_;
  std::string scope_;
  std::vector<std::string_view> pieces_;  // Of the name.
  std::string_view interrupted_;          // Its last piece, where other output followed on the line.
  std::optional<Score> row_;              // From its counts on.
  std::size_t name_width_ = 0;
  std::size_t counts_length_ = 0;
  int rules_ = 0;
  bool in_titles_ = false;
  bool in_table_ = false;
  bool has_analysis_ = true;
  bool has_totals_ = false;
};

}  // namespace

bool read_catch2_xml(const Input& input, ReportBuilder& builder) {
  if (!input.has("<BenchmarkResults") || !input.has("<Catch")) return false;
  const std::string_view text = input.text();
  for (std::size_t start = text.find("<Catch"), end = 0; start != std::string_view::npos;
       start = text.find("<Catch", end)) {
    end = text.find('>', text.find("</Catch", start));
    if (end == std::string_view::npos)
      throw input.damaged(input.lines().back(), "the XML ends too early; the file is cut short");
    const std::string_view xml = text.substr(start, end + 1 - start);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) throw input.damaged(xml.substr(parsed.offset), fmt::format("damaged XML: {}", parsed.description()));
    builder.start_process();
    Catch2Document{input, xml, builder}.read_below(document, "", 0);
  }
  return true;
}

bool read_catch2_text(const Input& input, ReportBuilder& builder) {
  if (!input.has("benchmark name  ")) return false;
  Catch2Console console(input, builder);
  for (const std::string_view line : input.lines()) console.read(line);
  console.finish();
  return !builder.empty();
}

}  // namespace whyslow::results
