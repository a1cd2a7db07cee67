#include "support/json/json_fields.h"
#include "workflows/report/history/views.h"

namespace whyslow::history {
namespace {

using json_fields::Json;

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json change_json(const Trends& trends, const Series& series, const Change& change) {
  return {{"verdict", change.verdict},
          {"base", trends.revisions[change.last_before].commit},
          {"head", trends.revisions[change.first_after].commit},
          {"commit", trends.revisions[series.revisions[change.step.at]].commit},
          {"revision", series.revisions[change.step.at]},
          {"range", {change.last_before, change.first_after}},
          {"before", change.step.before},
          {"after", change.step.after},
          {"improvement", number_or_null(change.improvement)},
          {"bisect", change.bisect},
          {"note", change.note}};
}

Json series_json(const Trends& trends, const Series& series) {
  const Entry& identity = series.identity;
  Json json{{"name", identity.name},
            {"metric", identity.metric},
            {"unit", identity.unit},
            {"better", identity.better},
            {"machine", identity.machine},
            {"workload", identity.workload},
            {"status", identity.status},
            {"revisions", series.revisions},
            {"scores", series.scores},
            {"failures", series.failures},
            {"overall", number_or_null(series.overall)},
            {"changes", Json::array()},
            {"unconfirmed", nullptr}};
  for (const Change& change : series.changes) {
    if (change.step.confirmed) json["changes"].push_back(change_json(trends, series, change));
    if (!change.step.confirmed) json["unconfirmed"] = change_json(trends, series, change);
  }
  return json;
}

}  // namespace

std::string trends_json(const Trends& trends) {
  Json json{{"schema", 1}, {"warnings", trends.warnings}, {"revisions", Json::array()}, {"series", Json::array()}};
  for (const Revision& revision : trends.revisions) {
    json["revisions"].push_back({{"commit", revision.commit},
                                 {"subject", revision.subject},
                                 {"time", revision.time},
                                 {"uncommitted", revision.uncommitted}});
  }
  for (const Series& series : trends.series) json["series"].push_back(series_json(trends, series));
  return json_fields::to_text(json);
}

}  // namespace whyslow::history
