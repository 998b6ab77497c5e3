#pragma once

#include <optional>
#include <set>

#include "cluster/log/log_state.h"

namespace regent {

/// Verifies whole segments beside the loop, and rebuilds their indexes on the way.
class SegmentVerifier {
 public:
  explicit SegmentVerifier(LogState& log) : log_(log) {}

  /// Begins, unless it has. The log's on_readable follows; by then the segment is either trusted
  /// or damaged, or the attempt has failed and the next call returns why.
  Status verify(const Segment& segment);

 private:
  struct Scan;

  void finish(Scan& scan);

  LogState& log_;
  std::set<Offset> running_;
  std::optional<Error> obstacle_;
};

}  // namespace regent
