#pragma once

#include "collectors/results/clean_text.h"
#include "collectors/results/report_builder.h"
#include "support/json/json_input.h"

// One reader for each format. It returns whether the input is in its format, and throws if it is but is damaged.
namespace whyslow::results {

bool read_gbench_json(const JsonValue& root, ReportBuilder& builder);
bool read_hyperfine_json(const JsonValue& root, ReportBuilder& builder);
bool read_jmh_json(const JsonValue& root, ReportBuilder& builder);
bool read_nanobench_json(const JsonValue& root, ReportBuilder& builder);
bool read_pytest_json(const JsonValue& root, ReportBuilder& builder);

bool read_cargo_text(const Input& input, ReportBuilder& builder);
bool read_catch2_text(const Input& input, ReportBuilder& builder);
bool read_catch2_xml(const Input& input, ReportBuilder& builder);
bool read_gbench_csv(const Input& input, ReportBuilder& builder);
bool read_gbench_text(const Input& input, ReportBuilder& builder);
bool read_go_json(const Input& input, ReportBuilder& builder);
bool read_go_text(const Input& input, ReportBuilder& builder);
bool read_hyperfine_csv(const Input& input, ReportBuilder& builder);
bool read_jmh_csv(const Input& input, ReportBuilder& builder);
bool read_jmh_text(const Input& input, ReportBuilder& builder);
bool read_nanobench_text(const Input& input, ReportBuilder& builder);
bool read_pytest_text(const Input& input, ReportBuilder& builder);

}  // namespace whyslow::results
