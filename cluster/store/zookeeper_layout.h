#pragma once

#include <optional>
#include <string>

#include "cluster/store/store_records.h"
#include "cluster/store/zookeeper_client.h"

namespace regent {

/// A GuardNode with the version that a write to it must expect.
struct Guard : GuardNode {
  std::int32_t version = 0;
};

/// The seat as of one moment, with what a write needs to be conditional on it.
struct SeatReading {
  Seat seat;
  std::int64_t holder_session = 0;
  std::int32_t epoch_version = 0;
  Guard seat_guard;
  Guard commit_guard;
};

/// The store's own nodes under a chroot, and how they are created and read.
class ZooLayout {
 public:
  ZooLayout(ZooClient& client, const std::string& root);

  /// The first call creates the nodes if the chroot is missing or empty, and refuses any other
  /// tree that lacks them with wrong_cluster. Later calls only check that the tree is the same.
  Status open(UuidBits new_store_id, Instant deadline);
  /// Sees every write acknowledged before the call, and watches for the next change of seat.
  Result<SeatReading> read_seat(Instant deadline);

  const std::string chroot;
  const std::string controller;
  const std::string controller_epoch;
  const std::string presence;
  const std::string marker;
  const std::string seat_guard;
  const std::string commit_guard;

 private:
  Status create(UuidBits store_id, Instant deadline);
  /// Sets ACLs on a tree that was created without them.
  Status protect_if_open(Instant deadline);
  Status check_empty(const ZooNode& root) const;
  template <class Node>
  Result<Node> decode(const std::string& path, const ZooNode& node) const;
  Error gone(std::string_view what) const;

  ZooClient& client_;
  std::optional<UuidBits> store_id_;
};

}  // namespace regent
