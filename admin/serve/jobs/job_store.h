#pragma once

// What `regent serve` has promised to do on Apache Kafka. docs/formats.md describes the files.

#include <filesystem>
#include <memory>
#include <mutex>

#include "admin/operations/move_tracking.h"
#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// A move of a job. One that was cancelled, or taken over by a later job, ends as `diverged`.
struct ServedMove : TrackedMove {
  TopicId topic_id;
  bool cancelling = false;  ///< It is to be turned back as soon as that is safe.
  std::optional<WallTime> ended;
  REGENT_FIELDS(line, topic_id, from, replaces, stage, cancelling, ended)
};

struct ServedJob {
  JobRecord record;
  bool lifts_throttle = false;    ///< Its running moves still have a throttle that was lifted.
  std::vector<ServedMove> moves;  ///< By topic and partition. Each has its `from`.
  REGENT_FIELDS(record, lifts_throttle, moves)

  bool is_running() const { return record.state == JobState::running; }
};

struct TimedConfig {
  ConfigScope scope = ConfigScope::topic;
  std::string name;  ///< The topic, the broker's id, or empty for the cluster.
  std::optional<TopicId> topic_id;
  std::string key;
  std::string value;
  /// The timed value that this one replaced. Kafka still has it if the change never got there.
  std::optional<std::string> earlier;
  ConfigExpiry expiry;
  std::string requested_by;
  bool operator==(const TimedConfig&) const = default;
  REGENT_FIELDS(scope, name, topic_id, key, value, earlier, expiry, requested_by)
};

/// An unchanging copy of all that is stored.
struct StoredWork {
  std::map<JobId, std::shared_ptr<const ServedJob>> jobs;
  std::vector<TimedConfig> timed_configs;
};

/// Each change is atomic and durable, and shows in read() only once it is. One thread at a time may
/// change it, and any may read.
class JobStore {
 public:
  /// Writes nothing. Refuses a file that is damaged, of a newer format or of another cluster.
  static Result<std::unique_ptr<JobStore>> open(std::filesystem::path folder,
                                                std::string cluster_id);
  JobStore(std::filesystem::path folder, std::string cluster_id)
      : folder_(std::move(folder)), cluster_id_(std::move(cluster_id)) {}

  std::shared_ptr<const StoredWork> read() const;

  Status save(ServedJob job);
  Status remove(JobId job);
  Status save(std::vector<TimedConfig> timed_configs);

  /// The Kafka backend keeps this file, for as long as it has a throttle to take off.
  std::string throttle_journal() const { return folder_ / "throttles.json"; }
  bool has_throttles() const;

 private:
  std::string path_of(JobId job) const;
  void publish(StoredWork work);

  const std::filesystem::path folder_;
  const std::string cluster_id_;
  mutable std::mutex mutex_;
  std::shared_ptr<const StoredWork> work_ = std::make_shared<const StoredWork>();
};

}  // namespace regent
