#include "workflows/measure/settings/case_filter.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "model/result.h"
#include "support/failure.h"

namespace whyslow {

CaseFilter::CaseFilter(const std::string& pattern) : pattern_(std::make_shared<RE2>(pattern, RE2::Quiet)) {
  if (!pattern_->ok()) {
    throw Failure(fmt::format("--filter '{}' is not a regular expression: {}", pattern, pattern_->error()));
  }
}

bool CaseFilter::passes(const std::string& name, const std::map<std::string, std::string>& params) const {
  return RE2::PartialMatch(name, *pattern_) || RE2::PartialMatch(case_title({name, params}), *pattern_);
}

}  // namespace whyslow
