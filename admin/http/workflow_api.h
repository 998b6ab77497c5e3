#pragma once

// The steps of the tools' workflows that are not requests to a controller. Through these routes a
// tool has `regent serve` do what it would do itself on Apache Kafka's ports.

#include "admin/snapshot/reports.h"

namespace regent {

struct CordonOutcome {
  bool cordoned = false;
  REGENT_FIELDS(cordoned)
};

/// Backend::cordon()
struct CordonBroker {
  using Reply = CordonOutcome;
  static constexpr std::string_view path = "/v1/brokers/cordon";
  BrokerId broker{};
  REGENT_FIELDS(broker)
};

struct ThrottleOutcome {
  std::int64_t throttle = 0;
  REGENT_FIELDS(throttle)
};

/// Backend::throttle_moves()
struct ThrottleMoves {
  using Reply = ThrottleOutcome;
  static constexpr std::string_view path = "/v1/throttles/set";
  std::vector<Assignment> partitions;
  std::int64_t throttle = 0;
  REGENT_FIELDS(partitions, throttle)
};

/// Backend::release_throttles()
struct ReleaseThrottles {
  using Reply = ReleasedThrottles;
  static constexpr std::string_view path = "/v1/throttles/release";
  std::vector<TopicPartition> partitions;
  REGENT_FIELDS(partitions)
};

struct RestartProgress {
  std::optional<std::string> watch;  ///< None if the cluster itself records restarts.
  bool ended = false;
  REGENT_FIELDS(watch, ended)
};

/// Backend::watch_run(), and with the id that it gave, RunWatch::has_ended(). A server that does
/// not know the id starts a new watch.
struct WatchRestart {
  using Reply = RestartProgress;
  static constexpr std::string_view path = "/v1/brokers/watch-restart";
  BrokerId broker{};
  std::optional<std::string> watch;
  REGENT_FIELDS(broker, watch)
};

}  // namespace regent
