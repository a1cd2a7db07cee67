#pragma once

#include <string>
#include <string_view>
#include <vector>

// One file of a history: the scores of one revision from one run. docs/reference.md describes the format.
namespace whyslow::history {

struct Entry {
  std::string name;    // With its parameters, as --filter sees it.
  std::string metric;  // With the phase.
  std::string unit;
  std::string better;  // "lower", "higher" or "unknown"
  std::string workload;
  std::string machine;  // Empty: the record's.
  std::string status;
  double median = 0;
  std::string samples;  // Separated by spaces.
};

struct Record {
  std::string id;      // The same for the same scores of the same commit.
  std::string commit;  // A hash, or a label that the user gave; empty if unknown.
  std::string subject;
  std::string uncommitted;  // "yes" or empty.
  std::string commit_time;
  std::string depth;  // How many commits lead up to this one; empty if unknown.
  std::string time;
  std::string added;  // Nanoseconds since 1970. It orders what nothing else does.
  std::string machine;
  std::string compiler;
  std::string rerun;     // The options and the command of the run, without its revisions, as a shell line.
  std::string profiles;  // "yes" or empty.
  std::vector<Entry> entries;
};

bool is_hash(std::string_view commit);
// A hash abbreviated, or a label as it is.
std::string short_label(const std::string& commit);

std::string to_text(const Record& record);

// Throws Failure if the text is damaged or from a newer whyslow.
Record parse_record(std::string_view text, std::string_view source);

}  // namespace whyslow::history
