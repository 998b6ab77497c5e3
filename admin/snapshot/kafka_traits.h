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

/// How far one node has copied the KRaft log.
struct KraftReplica {
  BrokerId node{};
  std::optional<Offset> end_offset;
  std::optional<std::int64_t> silent_ms;  ///< Since it last fetched from the active controller.
  REGENT_FIELDS(node, end_offset, silent_ms)
};

struct KraftLog {
  std::int32_t epoch = 0;
  Offset high_watermark = 0;
  std::vector<KraftReplica> replicas;  ///< The voters and the observers, by id.
  REGENT_FIELDS(epoch, high_watermark, replicas)
};

/// The controllers of a KRaft cluster. Some may be brokers too.
struct KraftQuorum {
  BrokerList voters;
  BrokerList absent;  ///< The voters that have stopped following the active controller.
  std::optional<KraftLog> log;
  REGENT_FIELDS(voters, absent, log)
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
