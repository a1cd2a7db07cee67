#include <fmt/core.h>

#include <pugixml.hpp>

#include "collectors/results/quantity.h"
#include "collectors/results/readers.h"
#include "support/text.h"

// Catch2's XML and console reporters, in versions 2 and 3. The score is the mean of the samples.
namespace whyslow::results {
namespace {

constexpr int kDeepestSection = 100;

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
        builder.add_distinct(std::move(score));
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
    static const Pattern header(R"(benchmark name\s+samples\s+iterations\s)");
    static const Pattern counts(R"((.*?)\s+(\d+)\s+(\d+)\s+(\S+) (\w+)$)");
    static const Pattern means(R"(\s+(\S+) (\w+)\s+\S+ \w+\s+\S+ \w+$)");
    std::string_view name, samples, iterations, number, unit;
    if (header.match(line)) {
      in_table_ = true;
      has_analysis_ = !line.ends_with("mean");
      rules_ = 0;
    } else if (line.starts_with("-----") || line.starts_with("=====")) {
      // The first rule closes the table's header. Two more enclose the titles of the next test and its sections.
      in_table_ = in_table_ && ++rules_ == 1;
      in_titles_ = !in_table_ && !in_titles_;
      if (in_titles_) scope_.clear();
    } else if (in_titles_) {
      scope_ += fmt::format("{}{}", scope_.empty() ? "" : "/", trim(line));
    } else if (!in_table_ || rules_ == 0) {
      return;
    } else if (counts.match(line, name, samples, iterations, number, unit)) {
      name_ = join(name);
      name_part_ = {};
      operations_ = read_printed(input_, line, samples).value * read_printed(input_, line, iterations).value;
      if (!has_analysis_) add(read_time(input_, name_, number, unit));
    } else if (!name_.empty() && means.match(line, number, unit)) {
      add(read_time(input_, name_, number, unit));
    } else if (contains(line, "Benchmark failed (")) {
      const std::size_t start = line.find("Benchmark failed (");
      add({.name = name_.empty() ? join(trim(line.substr(0, start))) : name_,
           .error = std::string(line.substr(start))});
    } else if (!line.starts_with(' ')) {
      name_part_ = line.empty() ? "" : join(line);
    }
  }

  void finish() const {
    if (!name_.empty())
      throw input_.damaged(input_.lines().back(), fmt::format("'{}' has no result; the text is cut short", name_));
  }

 private:
  // A long name is wrapped at a space, at punctuation, or else with a hyphen.
  std::string join(std::string_view rest) const {
    const bool at_space = !name_part_.empty() && std::isalnum(static_cast<unsigned char>(name_part_.back())) != 0;
    return fmt::format("{}{}{}", name_part_, at_space ? " " : "", rest);
  }

  void add(Score score) {
    score.scope = scope_;
    score.operations = operations_;
    builder_.add_distinct(std::move(score));
    name_.clear();
    name_part_.clear();
  }

  const Input& input_;
  ReportBuilder& builder_;
  std::string scope_;
  std::string name_part_;
  std::string name_;
  double operations_ = 0;
  int rules_ = 0;
  bool in_titles_ = false;
  bool in_table_ = false;
  bool has_analysis_ = true;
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
