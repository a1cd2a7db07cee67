#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"
#include "workflows/measure/round.h"

namespace whyslow {

// Every round of a run, one line each, written as it ends: what --resume goes on from.
class Journal {
 public:
  // What was measured, such as each side's sources. Samples may be pooled only where all of it is the same.
  using Identity = std::map<std::string, std::string>;

  // `earlier` is the text of the journal to go on from, or empty. A last line that a kill cut short is dropped.
  Journal(const fs::path& file, std::string_view earlier);

  // Before the first round. Throws Failure when the earlier run measured something else.
  void begin(const Identity& identity);
  int resumptions() const { return resumptions_; }
  // Hands over the earlier rounds of a workload.
  std::vector<Round> take_rounds(std::size_t workload) { return std::move(rounds_[workload]); }
  void add(std::size_t workload, const Round& round);

 private:
  fs::path path_;
  Descriptor file_;
  Identity identity_;
  int resumptions_ = 0;
  std::map<std::size_t, std::vector<Round>> rounds_;
};

}  // namespace whyslow
