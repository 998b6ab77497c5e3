#pragma once

// What views share, beside the text helpers and formats that need no clock or time zone.

#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {

WallTime wall_clock_now();
/// In the user's time zone: "09:14:02" today, and "2025-01-31 09:14:02" on another day.
std::string format_local_time(WallTime time);
/// In the user's time zone: "2025-01-31 09:14:02.120".
std::string format_local_timestamp(WallTime time);

/// To the second: "0", "<1s", "27m13s".
std::string format_age(Duration age);

using Rows = std::vector<std::vector<std::string>>;  ///< For format_table().

/// `text_of(item)` for each item, ready to be joined.
template <class Items, class TextOf>
std::vector<std::string> texts_of(const Items& items, const TextOf& text_of) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.emplace_back(text_of(item));
  return texts;
}

}  // namespace regent
