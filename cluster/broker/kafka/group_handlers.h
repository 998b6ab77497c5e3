#pragma once

// The handlers of Kafka's consumer group APIs; see handlers.h.

#include "cluster/broker/groups/coordinator.h"
#include "cluster/broker/kafka/exchange.h"
#include "cluster/wire/consumer_group_heartbeat.h"
#include "cluster/wire/delete_groups.h"
#include "cluster/wire/heartbeat.h"
#include "cluster/wire/leave_group.h"
#include "cluster/wire/list_groups.h"
#include "cluster/wire/offset_delete.h"
#include "cluster/wire/offset_fetch.h"

namespace regent {

// group_membership.cpp
void handle(KafkaServices&, Exchange&, const wire::JoinGroupRequest&);
void handle(KafkaServices&, Exchange&, const wire::SyncGroupRequest&);
void handle(KafkaServices&, Exchange&, const wire::HeartbeatRequest&);
void handle(KafkaServices&, Exchange&, const wire::LeaveGroupRequest&);
void handle(KafkaServices&, Exchange&, const wire::ConsumerGroupHeartbeatRequest&);

// group_offsets.cpp
void handle(KafkaServices&, Exchange&, const wire::OffsetCommitRequest&);
void handle(KafkaServices&, Exchange&, const wire::OffsetFetchRequest&);
void handle(KafkaServices&, Exchange&, const wire::OffsetDeleteRequest&);

// group_admin.cpp
void handle(KafkaServices&, Exchange&, const wire::ListGroupsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeGroupsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DeleteGroupsRequest&);

/// Keeps an exchange open for a group, which may answer long after the client has gone.
class AwaitingGroup : public PendingRequest {
 public:
  /// Creates an AwaitingGroup that the exchange owns, and returns its lifetime.
  static const Lifetime& begin(Exchange& exchange) {
    auto awaiting = std::make_unique<AwaitingGroup>();
    const Lifetime& lifetime = awaiting->lifetime_;
    exchange.pending = std::move(awaiting);
    return lifetime;
  }

 private:
  Lifetime lifetime_;
};

}  // namespace regent
