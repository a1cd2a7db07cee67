#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/files.h"

// Moving a compiler's output from one copy to another. The paths of copies differ only in one folder's name, which has
// a fixed length and looks random, so it can be found and replaced in any file that holds it as it is.
namespace whyslow::revisions {

// The same in every run, so that caches which go by path (ccache, sccache, Go's, Bazel's) still serve a build after
// whyslow's own cache is gone, as in the next CI job.
std::string slot_name(unsigned number);

// In place.
void replace_slot_name(std::span<char> bytes, std::string_view from, std::string_view to);

// The same for all copies.
std::string without_slot_name(std::string bytes, std::string_view name);

enum class Mobility {
  free,   // Replacing the name gives what a compiler would write in the other copy.
  coded,  // Input for link-time optimisation: paths cannot be seen before it is linked.
  bound,  // The name is compressed, or cut into pieces for wide moves.
};
Mobility mobility_of(std::string_view output, std::string_view name);

// In a program or library that was linked from another copy's coded objects. Leaves other files, and the time, alone.
void relocate_linked_file(const fs::path& file, std::string_view from, std::string_view to);

}  // namespace whyslow::revisions
