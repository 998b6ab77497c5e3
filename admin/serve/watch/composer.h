#pragma once

#include "admin/monitor/trend.h"
#include "admin/monitor/watched.h"
#include "admin/serve/watch/offset_meter.h"
#include "admin/serve/watch/shared_recorder.h"

namespace regent {

/// The latest reading of each kind. Null until there has been one.
struct LatestReadings {
  std::shared_ptr<const Snapshot> listing;
  std::int64_t listing_changes = 0;  ///< Rises when a listing differs from the one before.
  std::shared_ptr<const Snapshot> details;
  std::shared_ptr<const OffsetReading> offsets;
  std::shared_ptr<const Diagnosis> warnings;
  std::string why_no_warnings = "it has not been measured yet";
};

/// Makes the snapshot, diagnosis and trend that the watcher publishes, redoing only what new
/// readings have outdated. For one thread.
class Composer {
 public:
  Composer(SharedRecorder& recorder, Callback<Snapshot&> add_jobs,
           const std::vector<TrendSample>& saved_trend);

  /// `seen_at` is the time up to which the cluster is known to be so. None during an outage.
  void update(const LatestReadings& readings, std::optional<WallTime> seen_at);
  void publish_in(WatchedCluster& view) const;

 private:
  void diagnose_anew(Snapshot& snapshot, const LatestReadings& readings);
  void extend_trend(WallTime time);

  SharedRecorder& recorder_;
  Callback<Snapshot&> add_jobs_;
  /// Weak, so that an outdated reading is freed as soon as it is replaced.
  std::weak_ptr<const Snapshot> details_;
  std::weak_ptr<const OffsetReading> offsets_;
  std::shared_ptr<const Diagnosis> warnings_;
  std::int64_t listing_changes_ = 0;
  std::optional<WallTime> last_gap_end_;

  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<const Diagnosis> diagnosis_;
  std::shared_ptr<const Trend> trend_;
  TrendSample sample_;
  WallTime trend_saved_at_;
};

}  // namespace regent
