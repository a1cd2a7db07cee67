#pragma once

#include <cstddef>
#include <type_traits>

namespace whyslow {

template <typename Id>
constexpr std::size_t index(Id id) requires std::is_enum_v<Id> {
  return static_cast<std::size_t>(id);
}

}  // namespace whyslow
