#pragma once

// The bytes that the stores keep. docs/stores.md has the layouts. Decoding fails with corrupt or
// newer_format, and the caller adds where the bytes came from.

#include <string>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/store/metadata_store.h"

namespace regent {

/// The newest layout of either store that this version reads, and the one that it writes.
inline constexpr int store_format = 1;

/// One file of the embedded store: a commit, a snapshot of all commits up to one, or commit 0,
/// which gives the store its identity.
struct CommitRecord {
  UuidBits store;
  std::int64_t number = 0;
  Seat seat;  ///< After this commit.
  std::vector<StoreWrite> writes;
  REGENT_FIELDS(store, number, seat)
};

Bytes encode_commit(const CommitRecord& record);
Result<CommitRecord> decode_commit(ByteView bytes);

/// Marks a ZooKeeper tree as Regent's.
struct MarkerNode {
  int format = store_format;
  UuidBits store;
  REGENT_FIELDS(format, store)
};

/// A node that every write of one kind sets, so that a writer whose reply was lost can look for
/// its token. The one for the seat also counts challenges.
struct GuardNode {
  ControllerEpoch epoch{};
  std::int64_t challenged = 0;
  std::int64_t answered = 0;
  std::vector<UuidBits> writers;  ///< The latest, newest last.
  REGENT_FIELDS(epoch, challenged, answered, writers)
};

/// /controller and /brokers/ids/N, with the key names that Kafka uses there.
struct BrokerNode {
  BrokerId brokerid{};
  std::string host;
  std::uint16_t port = 0;
  REGENT_FIELDS(brokerid, host, port)
};

/// For the three nodes above, as JSON.
template <class Node>
Bytes encode_node(const Node& node);
template <class Node>
Result<Node> decode_node(ByteView bytes);

}  // namespace regent
