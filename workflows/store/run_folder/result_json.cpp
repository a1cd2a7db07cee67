#include "workflows/store/run_folder/result_json.h"

#include "support/json/json_fields.h"

// Every name below is published in docs/result.schema.json. Add fields freely; never rename or reuse one.
namespace whyslow {

using json_fields::required;

// No side is stored as "".
void side_field(const char* name, std::optional<Side>& side, auto&& field) {
  std::string stored(side ? name_of(*side) : "");
  field(name, stored);
  side = stored.empty() ? std::nullopt : std::optional(stored == name_of(kBase) ? kBase : kHead);
}

void fields(Mode& mode, auto&& field) {
  field("median", mode.median);
  field("share", mode.share);
}

void fields(SideScores& side, auto&& field) {
  // Unavailable is null, not zero.
  const auto number_if = [&](const char* name, bool known, double& number) {
    std::optional<double> stored = known ? std::optional(number) : std::nullopt;
    field(name, stored);
    number = stored.value_or(0);
  };
  field("status", required(side.status));
  field("detail", side.detail);
  field("commit", side.commit);
  number_if("median", has_score(side), side.median);
  number_if("spread", side.samples.size() > 1, side.spread);
  field("samples", side.samples);
  field("order", side.order);
  field("outliers", side.outliers);
  field("modes", side.modes);
  field("within_process", side.within_process);
  for (const char* name : {"cpu_time", "user_time", "system_time", "peak_memory", "page_faults", "context_switches",
                           "instructions", "cycles", "gc_count", "gc_pause", "allocated_bytes", "backlog_grew",
                           "processor_wait", "operations", "allocations", "server_cpu_time", "server_peak_memory"}) {
    std::optional<double> used;
    if (side.usage.contains(name)) used = side.usage[name];
    field(name, used);
    if (used) side.usage[name] = *used;
  }
}

void fields(LockSummary& lock, auto&& field) {
  field("name", lock.name);
  field("type", lock.type);
  field("waits", lock.waits);
  field("total_wait_ns", lock.total_wait_ns);
  field("longest_wait_ns", lock.longest_wait_ns);
}

void fields(ProfileSummary& profile, auto&& field) {
  field("kind", required(profile.kind));
  std::optional<Side> side = profile.side;
  side_field("side", side, field);
  profile.side = side.value_or(kHead);
  field("file", profile.file);
  field("timeline", profile.timeline);
  field("backend", profile.quality.backend);
  field("samples", profile.quality.samples);
  field("lost_samples", profile.quality.lost_samples);
  field("cut_stacks", profile.quality.cut_stacks);
  field("unavailable", profile.quality.unavailable);
  field("notes", profile.quality.notes);
  field("operations", profile.operations);
  field("slowdown", profile.slowdown);
  field("locks", profile.locks);
}

void fields(Cause& cause, auto&& field) {
  field("file", cause.file);
  field("line", cause.line);
  field("commit", cause.commit);
  field("subject", cause.subject);
  field("hunk", cause.hunk);
  field("head_lacks_commit", cause.head_lacks_commit);
}

void fields(HotLine& line, auto&& field) {
  field("file", line.file);
  field("line", line.line);
  field("text", line.text);
  field("cost", line.cost);
}

void fields(Finding& finding, auto&& field) {
  field("function", required(finding.function));
  field("file", finding.file);
  field("line", finding.line);
  field("changed", finding.changed);
  field("cause", finding.cause);
  if (finding.cause && finding.certainty == Certainty::location) finding.certainty = Certainty::suspected;  // 0.2.0
  field("certainty", finding.certainty);
  field("tied", finding.tied);
  field("patch", finding.patch);
  field("kind", finding.kind);
  field("unit", finding.unit);
  field("delta", finding.delta);
  field("interval", finding.interval);
  field("share", finding.share);
  field("stack", finding.stack);
  field("evidence", finding.evidence);
  field("base_lines", finding.base_lines);
  field("head_lines", finding.head_lines);
}

void fields(Experiment& experiment, auto&& field) {
  field("variant", experiment.variant);
  field("outcome", experiment.outcome);
  field("detail", experiment.detail);
  field("score", experiment.score);
  field("unit", experiment.unit);
  field("runs", experiment.runs);
}

void fields(MemoryChange& change, auto&& field) {
  field("metric", required(change.metric));
  field("base", change.base);
  field("head", change.head);
  field("interval", change.interval);
}

void fields(Case& entry, auto&& field) {
  field("name", required(entry.name));
  field("params", entry.params);
  field("metric", entry.metric);
  field("phase", entry.phase);
  field("unit", entry.unit);
  field("better", entry.better);
  field("direction_assumed", entry.direction_assumed);
  field("secondary", entry.secondary);
  field("workload", entry.workload);
  field("scoring", entry.scoring);
  field("together", entry.together);
  field("base", entry.base);
  field("head", entry.head);
  field("improvement", entry.improvement);
  field("interval", entry.interval);
  field("lower_bound", entry.lower_bound);
  field("verdict", entry.verdict);
  field("trips_gate", entry.trips_gate);
  field("would_trip", entry.would_trip);
  field("memory_changes", entry.memory_changes);
  field("notes", entry.notes);
  field("findings", entry.explanation.findings);
  field("unexplained", entry.explanation.unexplained);
  field("base_mean", entry.explanation.base_mean);
  field("head_mean", entry.explanation.head_mean);
  field("memory_findings", entry.explanation.memory_findings);
  field("mode_findings", entry.explanation.mode_findings);
  side_field("mode_side", entry.explanation.mode_side, field);
  field("fast_runs", entry.explanation.mode_runs[0]);
  field("slow_runs", entry.explanation.mode_runs[1]);
  field("experiments", entry.explanation.experiments);
  field("undo_patch", entry.explanation.undo_patch);
  field("remarks", entry.explanation.remarks);
  field("renames", entry.explanation.renames);
  field("profiles", entry.profiles);
  field("machine", entry.machine);
}

void fields(Growth::Fit& fit, auto&& field) {
  field("points", fit.points);
  field("factor", fit.factor);
  field("exponent", fit.exponent);
}

void fields(Growth& growth, auto&& field) {
  field("parameter", growth.parameter);
  field("subject", growth.subject);
  field("unit", growth.unit);
  field("base", growth.base);
  field("head", growth.head);
  field("sentence", growth.sentence);
}

void fields(SideDescription& side, auto&& field) {
  field("name", side.name);
  field("revision", side.revision);
  field("commit", side.commit);
  field("subject", side.subject);
  field("commit_time", side.commit_time);
  field("uncommitted", side.uncommitted);
  field("command", side.command);
  field("build", side.build);
  field("compiler", side.compiler);
}

void fields(Culprit& culprit, auto&& field) {
  field("commit", culprit.commit);
  field("subject", culprit.subject);
  field("untested", culprit.untested);
}

void fields(Shard& shard, auto&& field) {
  field("index", required(shard.index));
  field("count", required(shard.count));
}

void fields(Result& result, auto&& field) {
  field("schema", int{kResultSchema});
  field("subcommand", result.subcommand);
  field("invocation", result.invocation);
  field("time", result.time);
  field("machine", result.machine);
  field("unfinished", result.unfinished);
  field("error", result.error);
  field("threshold", result.threshold);
  field("gate", result.gate);
  field("error_budget", result.error_budget);
  field("shard", result.shard);
  field("missing_shards", result.missing_shards);
  field("sides", result.sides);
  field("warnings", result.warnings);
  field("cases", required(result.cases));
  field("growth", result.growth);
  field("culprits", result.culprits);
}

std::string to_json(const Result& result) {
  Result copy = result;  // One list of fields serves reading too, so it cannot take a constant.
  json_fields::Json json = json_fields::encode(copy);
  // Only bisections and pipelines have these.
  if (!result.culprits) json.erase("culprits");
  for (json_fields::Json& entry : json["cases"]) {
    if (result.subcommand == "profile") {
      for (json_fields::Json& profile : entry["profiles"]) profile["side"] = "";
    }
    for (json_fields::Json* side : {&entry["base"], &entry["head"]}) {
      if (side->is_object() && side->at("backlog_grew").is_null()) side->erase("backlog_grew");
    }
  }
  return json_fields::to_text(json);
}

Result parse_result(std::string_view json, std::string_view source) {
  return json_fields::decode_file<Result>(json, source, kResultSchema);
}

}  // namespace whyslow
