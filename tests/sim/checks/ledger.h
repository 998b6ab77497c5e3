#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/log/log.h"
#include "cluster/records/record_batch.h"

namespace regent::sim {

/// Every record's key follows from its value, and a few keys are shared by all.
inline ByteView key_of(ByteView value) { return value.substr(value.size() - 1); }

/// What one partition has committed, as its leaders and their clients have seen it. Every method
/// that takes in an observation throws a Violation if it contradicts an earlier one.
class Ledger {
 public:
  explicit Ledger(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  Offset end() const { return std::ssize(epochs_); }

  /// A leader's high watermark has risen from `from`.
  void note_committed(BrokerId leader, const Log& log, Offset from);
  /// A follower's has.
  void check_follower(BrokerId follower, const Log& log, Offset from) const;
  /// Null is a log that does not exist.
  bool is_held_by(const Log* log) const;

  void note_acknowledged(Offset offset, const std::string& value);
  void note_consumed(const BatchView& batch);
  /// Checks that these batches hold exactly what was committed from `start` on. If `compacted`, a
  /// record may be missing where they hold a later one with its key.
  void check_whole(ByteView batches, Offset start, bool compacted);

  /// Below this, a leader lacks older values that gave way to records which it lost or never got.
  Offset thinned_below = 0;

 private:
  bool agrees(const Log& log, Offset offset) const;
  void note_value(Offset offset, const std::string& value, std::string_view how);

  void check_sequences(ByteView batches) const;

  std::string name_;
  /// By offset. With one leader to an epoch, offset and epoch identify a record. There is
  /// none for a record that was deleted before this ledger began.
  std::vector<std::optional<LeaderEpoch>> epochs_;
  std::map<Offset, std::string> values_;
  std::map<std::string, Offset> offsets_;
};

}  // namespace regent::sim
