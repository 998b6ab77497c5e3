#pragma once

// An Apache Kafka cluster's release and features, from which admin/rules predicts its behaviour.

#include <optional>
#include <string>

#include "cluster/base/ids.h"

namespace regent {

struct KafkaRelease {
  std::int32_t major = 0;
  std::int32_t minor = 0;
  auto operator<=>(const KafkaRelease&) const = default;
  REGENT_FIELDS(major, minor)
};

struct KafkaTraits {
  /// The earliest release that answers as this cluster does. None in a file that does not say.
  std::optional<KafkaRelease> release;
  bool newer_than_known = false;  ///< If so, `release` is the newest that Regent knows.
  /// Whether eligible leader replicas (KIP-966) are switched on. None in a file that does not say.
  std::optional<bool> eligible_replicas;
  bool cordons = false;  ///< Whether cordoned.log.dirs may be set (KIP-1066).
  /// Why this server seems to be another implementation of the protocol. Empty for Apache Kafka.
  std::string not_kafka_because;
  bool operator==(const KafkaTraits&) const = default;
  REGENT_FIELDS(release, newer_than_known, eligible_replicas, cordons, not_kafka_because)
};

/// The controllers of a KRaft cluster. Some may be brokers too.
struct KraftQuorum {
  BrokerList voters;
  BrokerList absent;  ///< The voters that have stopped following the active controller.
  REGENT_FIELDS(voters, absent)
};

/// What a rehearsal broker reports about the Kafka broker that it imitates.
struct RehearsedKafka {
  KafkaTraits traits;
  std::optional<KraftQuorum> kraft;
  std::optional<BrokerId> kraft_leader;
  std::vector<std::string> log_dirs;
  REGENT_FIELDS(traits, kraft, kraft_leader, log_dirs)
};

}  // namespace regent
