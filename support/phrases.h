#pragma once

#include <string>
#include <string_view>

// Pieces of sentences that many messages share.
namespace whyslow {

// "1 run", "2 runs"
inline std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

// "a.cpp and 2 more", for a list of `count` things.
inline std::string first_and_more(const std::string& first, std::size_t count) {
  return count > 1 ? first + " and " + std::to_string(count - 1) + " more" : first;
}

inline std::string short_commit(std::string_view hash) { return std::string(hash.substr(0, 7)); }

}  // namespace whyslow
