#pragma once

// On Kafka a throttle is a list of replicas on each topic and a rate on each broker, and both stay
// until someone removes them. Others may have their own in the same settings.

#include <array>

#include "admin/backend/kafka/session.h"

namespace regent {

struct ThrottleSide {
  std::string list_key;
  std::string rate_key;
};

/// The leader side throttles a copy's sources; the follower side throttles the new replicas.
inline const std::array<ThrottleSide, 2> throttle_sides{
    {{"leader.replication.throttled.replicas", "leader.replication.throttled.rate"},
     {"follower.replication.throttled.replicas", "follower.replication.throttled.rate"}}};

inline constexpr std::array<std::size_t, 2> both_sides{0, 1};

/// Throttles the moves that copy data: lists their replicas and sets their brokers' rates. An
/// unreachable source is skipped; an unreachable target fails as broker_down.
Status set_throttles(KafkaSession& session, const Snapshot& snapshot,
                     const std::vector<Assignment>& moves, std::int64_t rate);

enum class Lift { at_rest, moving_too };

/// Takes these partitions off the lists. A broker that no throttled move needs any more gets back
/// the rate that it had before, or none.
Result<ReleasedThrottles> lift_throttles(KafkaSession& session,
                                         const std::vector<TopicPartition>& partitions, Lift which);

}  // namespace regent
