#pragma once

#include "workflows/build/build.h"

namespace whyslow::revisions {

// Labelled builds of the same recipe.
using Neighbours = std::vector<std::shared_ptr<const Slot>>;

// Brings a slot to a build of `source`: on top of its last build where the trace shows that to be sound, and otherwise
// from clean sources, with the object cache.
class Update {
 public:
  // `loose` are the user's files to put beside the tree.
  Update(Slot& slot, const Repository& repository, const Source& source, const std::vector<std::string>& loose,
         BuildOrder order);

  // Given that the slot's last build was of this tree.
  bool is_needless() const;
  // The attempt's record goes to the slot.
  BuildAttempt run(const Neighbours& neighbours);

 private:
  void write_sources(Present present) const;
  BuildAttempt build(const BuildRecord& earlier);
  BuildAttempt build_the_cheapest_way(const Neighbours& neighbours);
  std::optional<BuildAttempt> build_on_earlier();
  // Leaves the sources and nothing else.
  void clean();
  std::optional<BuildAttempt> build_with_cmake_cache(const Slot& neighbour, const PathSet& edits);
  BuildAttempt build_from_sources();

  Slot& slot_;
  const Repository& repository_;
  const Source& source_;
  const std::vector<std::string>& loose_;
  BuildOrder order_;
  GitView git_;
  Stamps present_;
  PathSet spoiled_;        // What differs from the record, and not by a checkout.
  bool is_sound_ = false;  // The earlier build is whole, and nothing but its sources can have changed.
  bool dropped_loose_ = false;
};

}  // namespace whyslow::revisions
