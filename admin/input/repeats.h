#pragma once

#include <map>
#include <optional>
#include <vector>

#include "admin/input/input_files.h"

namespace regent {

/// Two indexes that hold the same value.
struct Repeat {
  std::size_t first = 0;
  std::size_t again = 0;
};

template <class T>
std::optional<Repeat> first_repeat(const std::vector<T>& values) {
  std::map<T, std::size_t> seen;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto [earlier, added] = seen.try_emplace(values[index], index);
    if (!added) return Repeat{earlier->second, index};
  }
  return std::nullopt;
}

/// Even an identical entry is refused: it is usually a pasted line whose number was not changed.
inline Status refuse_repeated_partition(const SourceText& source,
                                        const std::vector<TopicPartition>& names,
                                        const std::vector<EntryPlace>& places) {
  const auto repeat = first_repeat(names);
  if (!repeat) return {};
  return source.error_at(
      places[repeat->again].partition,
      fmt::format("partition {} is listed twice", to_string(names[repeat->again])),
      fmt::format("It is also at {}. Correct the number, or remove one of the two.",
                  source.place(places[repeat->first].partition)));
}

}  // namespace regent
