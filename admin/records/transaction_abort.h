#pragma once

// The two ways to end a transaction by hand. Neither can commit one part of a transaction and abort
// another.

#include "admin/records/retrying_client.h"
#include "admin/snapshot/signals.h"

namespace regent {

/// An open transaction of one partition. Whatever is given must match.
struct AbortTarget {
  TopicPartition partition;
  std::optional<Offset> start_offset;
  std::optional<std::int64_t> producer_id;
  std::optional<std::int32_t> producer_epoch;
};

/// Finds the transaction, and refuses as `unsafe` unless it is proved to be hanging.
Result<OpenTransaction> plan_abort(const RetryingClient& kafka, const AbortTarget& target);

/// Fails as `unsafe` if the transaction cannot be aborted without fencing its producer.
Status require_no_fence(const OpenTransaction& transaction);

/// Checks the plan again, fences the producer if the plan needs_fence(), and writes an abort marker
/// into the one partition.
Status abort_hanging(const RetryingClient& kafka, const OpenTransaction& planned);

/// Has the coordinator fence the id's producer. An ongoing transaction is aborted in all its
/// partitions, and one that is being committed is committed first.
Status fence_producer(const RetryingClient& kafka, const std::string& transactional_id);

}  // namespace regent
