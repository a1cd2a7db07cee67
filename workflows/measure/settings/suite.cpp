#include "workflows/measure/settings/suite.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/settings/command_line.h"
#include "workflows/measure/settings/suite_table.h"

namespace whyslow {
namespace {

using suite::Field;

constexpr std::string_view kProjectKeys =
    "base build build_timeout overlay kind backend event confirm_budget total_budget gate output";
constexpr std::string_view kBenchmarkKeys =
    "params setup check cleanup harness runs budget timeout threshold metric input runs_per_setup";
constexpr std::string_view kFolderPlaceholder = "{config_folder}";

void refuse_unknown_keys(const std::vector<Field>& fields, const std::string& keys) {
  for (const Field& field : fields) {
    if (is_one_of(field.name(), keys)) continue;
    const auto known = split(keys);
    const std::string advice =
        is_one_of(field.name(), kProjectKeys) ? " It belongs at the top, above the first [table]."
        : field.name() == "command"           ? " It belongs under [benchmarks.NAME]."
                                              : suite::suggestion(field.name(), {known.begin(), known.end()});
    throw suite::failure_at(field.key->source(), fmt::format("unknown key '{}'.{}", field.name(), advice));
  }
}

std::optional<Field> field_named(const std::vector<Field>& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? std::nullopt : std::optional(*found);
}

toml::table parse_suite_file(const fs::path& file) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  constexpr std::ptrdiff_t kMostDots = 1000;  // toml++ limits nested values, but recurses freely over dotted keys.
  if (std::error_code error; fs::file_size(file, error) > kMostBytes && !error) {
    throw Failure(fmt::format("{} is larger than the limit of 1 MiB.", file.string()));
  }
  const std::string text = read_file(file);
  for (const std::string_view line : split(text, "\n")) {
    if (std::ranges::count(line, '.') > kMostDots)
      throw Failure(fmt::format("{} has a line with over {} dots.", file.string(), kMostDots));
  }
  try {
    return toml::parse(text, file.string());
  } catch (const toml::parse_error& error) {
    throw suite::failure_at(
        error.source(), fmt::format("{}. The file must be TOML in UTF-8, with text in quotes.", error.description()));
  }
}

fs::path find_suite_file() {
  const fs::path root = project_root();
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(folder / kSuiteFile)) return fs::proximate(folder / kSuiteFile);
    if (folder == root) return {};
  }
}

void set_parameters(const Field& table, Benchmark& benchmark) {
  for (const Field& field : table.fields()) {
    const Parameter parameter{field.name(), field.list()};
    if (parameter.values.empty()) throw field.failure("give at least one value.");
    set_parameter(benchmark, parameter);
  }
}

// For a list that the command line takes with commas.
template <typename Value>
Value parsed_as_one(const Field& field, Value (*parse)(std::string_view)) {
  const toml::value<std::string> as_one(fmt::to_string(fmt::join(field.list(), ",")));
  return Field{field.key, &as_one}.parsed(parse);
}

class SuiteFile {
 public:
  explicit SuiteFile(const fs::path& file)
      : folder_(fs::absolute(file).lexically_normal().parent_path()),
        table_(parse_suite_file(file)),
        top_(suite::fields_of(table_)) {
    refuse_unknown_keys(top_, fmt::format("{} {} benchmarks suites", kProjectKeys, kBenchmarkKeys));
    set_benchmark_keys(top_, defaults_);
    for (const Field& field : fields_under("benchmarks")) benchmarks_.push_back(read_benchmark(field));
    for (const Parameter& shared : defaults_.params) keep_where_used(benchmarks_, shared);
  }

  std::vector<Field> fields_under(std::string_view name) const {
    const auto table = field_named(top_, name);
    return table ? table->fields() : std::vector<Field>();
  }

  Benchmark apply_top(Settings& settings) const {
    set_project_keys(top_, settings);
    settings.benchmarks = benchmarks_;
    return defaults_;
  }

  // A suite is a list of names, or a table with that list and what it overrides.
  void apply(const Field& suite, Settings& settings, Benchmark& defaults) const {
    const std::vector<Field> fields = suite.value->is_table() ? suite.fields() : std::vector<Field>();
    refuse_unknown_keys(fields, fmt::format("benchmarks {} {}", kProjectKeys, kBenchmarkKeys));
    set_project_keys(fields, settings);
    if (const auto names = suite.value->is_table() ? field_named(fields, "benchmarks") : suite)
      settings.benchmarks = pick(*names);
    for (Benchmark& benchmark : settings.benchmarks) set_benchmark_keys(fields, benchmark);
    set_benchmark_keys(fields, defaults);
    for (const Parameter& shared : defaults.params) keep_where_used(settings.benchmarks, shared);
  }

 private:
  std::string script(const Field& field) const {
    return replace_all(field.text(), kFolderPlaceholder, shell_line({{folder_}}));
  }

  Benchmark read_benchmark(const Field& table) const {
    if (!table.value->is_table())
      throw table.failure("give each benchmark a table of its own, such as [benchmarks.parse].");
    const std::vector<Field> fields = table.fields();
    refuse_unknown_keys(fields, fmt::format("command {}", kBenchmarkKeys));
    Benchmark benchmark = defaults_;
    benchmark.name = table.name();
    set_benchmark_keys(fields, benchmark);
    if (const auto command = field_named(fields, "command"); command && command->value->is_array()) {
      benchmark.command = command->list();
      for (std::string& word : benchmark.command) word = replace_all(word, kFolderPlaceholder, folder_.native());
    } else if (command) {
      benchmark.command = command->parsed([&](const std::string&) { return parse_command(script(*command)); });
    }
    if (benchmark.command.empty()) throw table.failure("it needs a command, such as command = \"./bench\".");
    return benchmark;
  }

  std::vector<Benchmark> pick(const Field& names) const {
    std::vector<Benchmark> picked;
    for (const std::string& name : names.list()) {
      const auto found = std::ranges::find(benchmarks_, name, &Benchmark::name);
      if (found == benchmarks_.end()) {
        std::vector<std::string> known(benchmarks_.size());
        std::ranges::transform(benchmarks_, known.begin(), &Benchmark::name);
        throw names.failure(fmt::format("unknown benchmark '{}'.{}", name, suite::suggestion(name, known)));
      }
      if (std::ranges::count(picked, name, &Benchmark::name) == 0) picked.push_back(*found);
    }
    if (picked.empty()) throw names.failure("name at least one benchmark.");
    return picked;
  }

  void set_benchmark_keys(const std::vector<Field>& fields, Benchmark& benchmark) const {
    for (const Field& field : fields) {
      const std::string key = field.name();
      if (key == "params") set_parameters(field, benchmark);
      if (key == "setup") benchmark.setup = script(field);
      if (key == "check") benchmark.check = script(field);
      if (key == "cleanup") benchmark.cleanup = script(field);
      if (key == "harness") benchmark.harness = field.text();
      if (key == "runs") benchmark.runs = field.parsed(parse_runs);
      if (key == "budget") benchmark.budget = field.parsed(parse_duration);
      if (key == "timeout") benchmark.timeout = field.parsed(parse_duration);
      if (key == "threshold") benchmark.threshold = field.parsed(parse_threshold);
      if (key == "metric") benchmark.metric = field.parsed(parse_metric);
      if (key == "input")
        benchmark.input = project_root() / replace_all(field.text(), kFolderPlaceholder, folder_.native());
      if (key == "runs_per_setup") benchmark.runs_per_setup = field.parsed(parse_runs_per_setup);
    }
  }

  void set_project_keys(const std::vector<Field>& fields, Settings& settings) const {
    for (const Field& field : fields) {
      const std::string key = field.name();
      if (key == "base") settings.base = field.text();
      if (key == "build") settings.build = script(field);
      if (key == "build_timeout") settings.build_timeout = field.parsed(parse_duration);
      if (key == "confirm_budget") settings.confirm_budget = field.parsed(parse_duration);
      if (key == "backend") settings.backend = field.parsed(parse_backend);
      if (key == "event") settings.event = field.text();
      if (key == "output") settings.output = fs::proximate(project_root() / field.text());
      if (key == "overlay") {
        settings.overlay = field.list();
        for (std::string& path : settings.overlay) path = project_root() / path;
      }
      if (key == "kind") settings.kinds = parsed_as_one(field, parse_kinds);
      if (key == "gate") settings.gate = parsed_as_one(field, parse_gate);
      if (key == "total_budget") settings.total_budget = field.parsed(parse_duration);
    }
  }

  fs::path folder_;
  toml::table table_;
  std::vector<Field> top_;
  Benchmark defaults_;
  std::vector<Benchmark> benchmarks_;
};

}  // namespace

fs::path project_root() {
  std::error_code unreadable;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", unreadable)) return folder;
    if (folder == folder.parent_path()) return fs::current_path();
  }
}

Benchmark apply_suite(Settings& settings, const std::string& suite, const fs::path& file) {
  const fs::path path = file.empty() ? find_suite_file() : file;
  if (path.empty() && suite.empty()) return {};
  if (path.empty())
    throw Failure(fmt::format("--suite needs a {}, and there is none here. 'whyslow init' writes one.", kSuiteFile));
  const SuiteFile content(path);
  Benchmark defaults = content.apply_top(settings);
  const std::vector<Field> suites = content.fields_under("suites");
  std::vector<std::string> names;
  for (const Field& other : suites) {
    // A mistake in the nightly suite should show today.
    Settings ignored_settings = settings;
    Benchmark ignored_defaults;
    content.apply(other, ignored_settings, ignored_defaults);
    names.push_back(other.name());
  }
  if (const auto chosen = field_named(suites, suite.empty() ? "default" : suite)) {
    content.apply(*chosen, settings, defaults);
  } else if (!suite.empty()) {
    throw Failure(fmt::format("{} has no suite '{}'.{}", path.string(), suite, suite::suggestion(suite, names)));
  }
  return {.runs = defaults.runs,
          .budget = defaults.budget,
          .timeout = defaults.timeout,
          .threshold = defaults.threshold,
          .metric = defaults.metric};
}

}  // namespace whyslow
