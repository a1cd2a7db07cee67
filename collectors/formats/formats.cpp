#include "collectors/formats/formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "collectors/formats/jfr.h"
#include "collectors/formats/reader.h"
#include "collectors/formats/sample_filter.h"
#include "support/failure.h"
#include "support/text.h"

namespace whyslow::formats {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(std::string_view head);
  void (*read)(Reading&);
};

// Those with a signature come first, and the loosest last.
constexpr std::array kFormats{
    Format{"JFR", is_jfr, read_jfr},
    Format{"perf.data", is_perf_data, read_perf_data},
    Format{"gperftools cpu", is_gperftools_cpu, read_gperftools_cpu},
    Format{"pprof", is_pprof, read_pprof},
    Format{"speedscope", is_speedscope, read_speedscope},
    Format{"cpuprofile", is_cpuprofile, read_cpuprofile},
    Format{"gperftools heap", is_gperftools_heap, read_gperftools_heap},
    Format{"gperftools contention", is_gperftools_contention, read_gperftools_contention},
    Format{"Go text", is_go_counts, read_go_counts},
    Format{"perf script", is_perf_script, read_perf_script},
    Format{"folded", is_folded, read_folded},
};

const Format& recognise(Input& input) {
  const std::string_view head = input.peek(kHeadBytes);
  if (trim(head).empty()) throw Failure(printable(input.name() + " is empty"));
  std::string known;
  for (const Format& format : kFormats) {
    if (format.recognises(head)) return format;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.name);
  }
  throw Failure(printable(fmt::format("{} is not a profile in a known format ({})", input.name(), known)));
}

void choose_type(Reading& reading) {
  const std::string& wanted = reading.options.sample_type;
  if (wanted.empty()) return;
  std::vector<std::string> names;
  for (const SampleType& type : reading.profile.types()) names.push_back(type.name);
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find_if(names, [&](auto& name) { return names_type(wanted, name); });
  if (found == names.end()) fail_unknown_type(reading, names);
  reading.profile.set_default_type(found - names.begin());
  reading.two_columns = false;
}

void check_totals(const Reading& reading) {
  const Profile& profile = reading.profile;
  for (std::size_t type = 0; type < profile.types().size(); ++type) {
    double size = 0;
    for (std::size_t at = 0; at < profile.samples().size(); ++at) size += std::abs(profile.value(at, type));
    if (!(size < 1e30)) throw Failure(printable(reading.input.name() + ": its values add up past the limit of 1e30"));
  }
}

ProfileFile read_input(Input input, const ReadOptions& options) {
  const SampleFilter filter(options);
  Reading reading(input, options);
  const Format& format = recognise(input);
  reading.format = format.name;
  format.read(reading);
  reading.note_skipped_lines();
  check_totals(reading);
  choose_type(reading);
  filter.apply(reading);
  for (std::string& note : reading.notes) note = printable(fmt::format("{}: {}", input.name(), note));
  return std::move(static_cast<ProfileFile&>(reading));
}

}  // namespace

ProfileFile read_profile(const std::filesystem::path& path, const ReadOptions& options) {
  return read_input(open_input(path), options);
}

ProfileFile parse_profile(std::string_view bytes, std::string name, const ReadOptions& options) {
  return read_input(memory_input(bytes, std::move(name)), options);
}

}  // namespace whyslow::formats
