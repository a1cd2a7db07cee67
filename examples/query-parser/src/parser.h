#pragma once

#include <cstdint>
#include <string_view>

struct Query {
  int clauses = 0;
  int comparisons = 0;
  std::uint64_t fingerprint = 0;  // Equal for queries that differ only in their numbers.
};

Query parse_query(std::string_view text);
