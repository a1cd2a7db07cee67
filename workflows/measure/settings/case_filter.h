#pragma once

#include <map>
#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace whyslow {

// --filter: a pattern that is searched for in "NAME", and in "NAME key=value ...".
class CaseFilter {
 public:
  // Throws Failure for a wrong pattern. An empty one passes everything.
  explicit CaseFilter(const std::string& pattern);
  bool passes(const std::string& name, const std::map<std::string, std::string>& params) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace whyslow
