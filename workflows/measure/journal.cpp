#include "workflows/measure/journal.h"

#include <fcntl.h>

#include "support/failure.h"
#include "support/json/json_fields.h"
#include "support/text.h"

namespace whyslow {
namespace harness {

void fields(Score& score, auto&& field) {
  field("name", score.of.name);
  field("params", score.of.params);
  field("metric", score.metric);
  field("phase", score.phase);
  field("unit", score.unit);
  field("better", score.better);
  field("value", score.value);
  field("without_waits", score.without_waits);
  field("by_cpu_time", score.by_cpu_time);
  field("secondary", score.secondary);
  field("direction_assumed", score.direction_assumed);
  field("status", score.status);
  field("detail", score.detail);
  field("settings", score.settings);
}

}  // namespace harness

void fields(Round::Run& run, auto&& field) {
  harness::ScoredRun& scored = run.scored;
  field("side", run.side);
  field("elapsed", scored.outcome.elapsed_ns);
  field("status", scored.status);
  field("detail", scored.detail);
  field("scores", scored.scores);
  field("scored_by", scored.scored_by);
  field("workload", scored.workload);
  field("usage", scored.usage);
  field("notes", scored.notes);
  field("iterations", scored.iterations);
  // As text, since a JSON number has only 53 bits.
  std::string output = scored.output_hash ? std::to_string(*scored.output_hash) : "";
  field("output", output);
  scored.output_hash = parse_number<std::size_t>(output);
}

namespace {

constexpr int kJournalSchema = 1;

// The start of a run or of a resumption, or else a round.
struct JournalLine {
  std::optional<Journal::Identity> identity;
  std::size_t workload = 0;
  Round round;
};

void fields(JournalLine& line, auto&& field) {
  field("schema", int{kJournalSchema});
  field("identity", line.identity);
  field("workload", line.workload);
  field("warm_up", line.round.is_warm_up);
  field("same_work", line.round.is_same_work);
  field("may_run_together", line.round.may_run_together);
  field("outside_server", line.round.uses_outside_server);
  field("runs", line.round.runs);
}

std::string text_of(JournalLine line) {
  return json_fields::encode(line).dump(-1, ' ', false, json_fields::Json::error_handler_t::replace) + "\n";
}

}  // namespace

Journal::Journal(const fs::path& file, std::string_view earlier) : path_(file) {
  earlier = earlier.substr(0, earlier.rfind('\n') + 1);
  file_ = Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file_) throw system_failure("write " + file.string());
  write_all(file_.get(), earlier, path_.native());
  for (const std::string_view text : split(earlier, "\r\n")) {
    auto line = json_fields::decode_file<JournalLine>(text, path_.native(), kJournalSchema);
    if (!line.identity) {
      rounds_[line.workload].push_back(std::move(line.round));
    } else if (resumptions_++ == 0) {
      identity_ = std::move(*line.identity);
    }
  }
}

void Journal::begin(const Identity& identity) {
  for (const auto& [what, before] : identity_) {
    if (const auto now = identity.find(what); now != identity.end() && now->second == before) continue;
    throw Failure(
        fmt::format("--resume: there is a change in {} since the run began, so its samples cannot be added "
                    "to. Undo the change, or run without --resume.",
                    what));
  }
  write_all(file_.get(), text_of({identity}), path_.native());
}

void Journal::add(std::size_t workload, const Round& round) {
  write_all(file_.get(), text_of({std::nullopt, workload, round}), path_.native());
}

}  // namespace whyslow
