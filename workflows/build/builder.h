#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/result.h"
#include "workflows/build/overlay.h"

namespace whyslow::revisions {

class Builder;
class CacheFolder;
class Slot;

// A built private copy of one revision, which lasts as long as any copy of this object.
// A program that the user built (--base-cmd) is a BuiltSide with nothing but a description.
struct BuiltSide {
  SideDescription description;  // All but `command`, which the caller fills.
  fs::path root;                // Of equal length for all sides.
  std::string tree;             // The git tree of its sources, overlay included.
  std::shared_ptr<const Repository> repository;
  std::vector<std::string> overlay;  // Relative to the root.
  std::shared_ptr<Slot> slot;
  std::shared_ptr<const Builder> builder;  // What made it.
};

// A side with some of its edits changed.
struct Variant {
  std::optional<BuiltSide> side;  // None: it did not build.
  std::string log;
  bool timed_out = false;
};

// How every side is made.
struct Recipe {
  std::string build;              // A shell script; may be empty.
  std::vector<fs::path> overlay;  // Absolute, or relative to the current folder.
  // The benchmarks' commands, with parameters filled in. Ignored input files that they name are copied in.
  std::vector<std::vector<std::string>> commands;
  fs::path logs;  // An existing folder, which gets build-NAME.log. Empty: no log is kept.
  std::optional<std::chrono::duration<double>> timeout;  // Of each build.
};

struct Selection {
  std::string base;    // "main..." is the merge base with the head.
  std::string head;    // Empty: the working tree.
  std::string revert;  // Undone in the head. Without a base, the head without it is the base.
};

struct Sides {
  BuiltSide base;
  BuiltSide head;
  std::vector<std::string> warnings;  // For Result::warnings.
};

// Makes sides from one recipe.
class Builder {
 public:
  Builder(std::shared_ptr<const Repository> repository, Recipe recipe);

  // A passing build, such as a step of a bisection, is later updated in place to make the next one.
  enum class Use { lasting, passing };
  // Throws Failure with the status benchmark_failed when the build fails.
  BuiltSide build(const std::string& name, const Source& source, Use use) const;
  Sides build_both(const Selection& selection) const;
  // Builds `tree`, which is a few edits from `near` and has its overlay, without a word. No later run finds it.
  Variant build_variant(const BuiltSide& near, const std::string& tree, std::chrono::duration<double> limit) const;

  const Recipe& recipe() const { return recipe_; }
  // Equal where builds of equal sources may stand in for each other.
  const std::string& recipe_digest() const { return recipe_digest_; }

 private:
  // What the copies of a builder have in common.
  struct Shared {
    std::shared_ptr<CacheFolder> cache;
    std::vector<std::shared_ptr<Slot>> variant_slots;  // They have no label, so they go with the last builder.
    std::vector<std::weak_ptr<const Slot>> side_slots;
    bool has_hinted = false;
  };

  // The builds of the sides that are still in use.
  std::vector<std::shared_ptr<const Slot>> neighbours() const;
  std::vector<std::string> place_inputs(const Slot& slot) const;

  std::shared_ptr<const Repository> repository_;
  Recipe recipe_;
  Overlay overlay_;
  std::vector<std::string> inputs_;
  std::string cache_key_;
  std::string recipe_digest_;
  std::shared_ptr<Shared> shared_;
};

// Says when the sides have the same sources, the benchmark's own differ, or the base was built from the user's files.
std::vector<std::string> source_warnings(const BuiltSide& base, const BuiltSide& head);

// To append to the message about a failure: names a file that `text` (the command and the end of its log) mentions,
// which the working tree has and this side lacks, and any empty submodules, with what to do. Else empty.
std::string missing_file_advice(const BuiltSide& side, std::string_view text);
// The same, or else what to do if the copy lacks the program with which `text` starts.
std::string failed_run_advice(const BuiltSide& side, std::string_view text);

}  // namespace whyslow::revisions
