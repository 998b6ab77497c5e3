#pragma once

#include <optional>
#include <set>

#include "cluster/log/log_state.h"

namespace regent {

/// Verifies whole segments beside the loop, and rebuilds their indexes on the way.
class SegmentVerifier {
 public:
  explicit SegmentVerifier(LogState& log) : log_(log) {}

  /// Starts verifying the segment, unless that is under way. When on_readable next runs, the
  /// segment is trusted or damaged, or the attempt has failed and the next call returns why.
  Status verify(const Segment& segment);

 private:
  struct Scan;

  void finish(Scan& scan);

  LogState& log_;
  std::set<Offset> running_;
  std::optional<Error> obstacle_;
};

}  // namespace regent
