#pragma once

#include "admin/backend/backend.h"

namespace regent {

/// Sums what the groups read into the bytes out of each partition whose end offset is known.
void add_bytes_out(Snapshot& snapshot, const Activity& activity);

/// Adds to a snapshot what every kind of cluster tells through its Kafka ports: rates, offsets and
/// groups. In a rehearsal they are the original's, as are the sizes. Each backend has one.
class LoadMeter {
 public:
  explicit LoadMeter(Callback<std::string_view> warn) : warn_(std::move(warn)) {}

  /// Does only what `request` asks for. It never fails: what cannot be measured stays unknown.
  void complete(Backend& backend, const SnapshotRequest& request, Snapshot& snapshot);

 private:
  const Snapshot* rehearsed_original(const Snapshot& snapshot);

  Callback<std::string_view> warn_;
  std::optional<std::optional<Snapshot>> original_;  ///< Read at most once.
};

}  // namespace regent
