#pragma once

// What `regent serve` adds to a snapshot from its memory, besides the times and watermarks that it
// puts in the metadata.

#include <algorithm>
#include <vector>

#include "cluster/base/fields.h"
#include "cluster/base/time.h"

namespace regent {

/// When a finding was first seen to concern one broker, topic or group.
struct FindingOnset {
  std::string code;
  std::string subject;
  WallTime since;
  bool at_least = false;  ///< The check had not been made just before, so it may be older.
  bool operator==(const FindingOnset&) const = default;
  REGENT_FIELDS(code, subject, since, at_least)
};

struct Remembered {
  /// The first reading after each of the latest gaps. What is dated so may have begun in the gap.
  std::vector<WallTime> resumed_at;
  std::vector<FindingOnset> findings;

  bool is_end_of_gap(WallTime time) const { return std::ranges::count(resumed_at, time) > 0; }
  REGENT_FIELDS(resumed_at, findings)
};

}  // namespace regent
