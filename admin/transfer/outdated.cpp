#include "admin/transfer/outdated.h"

#include <algorithm>
#include <limits>

#include "admin/backend/connect.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_metadata.h"

namespace regent {
namespace {

/// The leap also grows by one per second since the export, so a later restore gets higher epochs.
constexpr std::int64_t least_leap = 100'000;

class EpochLeap {
 public:
  explicit EpochLeap(Duration age) : size_(least_leap + std::max<std::int64_t>(age / 1s, 0)) {}

  template <NumericId Id>
  void raise(Id& epoch) {
    // Keep half of the range free for the restored cluster's future epochs.
    const std::int64_t raised = raw(epoch) + size_;
    overflowed_ = overflowed_ || raised > std::numeric_limits<std::int32_t>::max() / 2;
    epoch = static_cast<Id>(raised);
  }
  bool overflowed() const { return overflowed_; }

 private:
  std::int64_t size_;
  bool overflowed_ = false;
};

void distrust(PartitionState& state, EpochLeap& leap, WallTime now) {
  leap.raise(state.leader_epoch);
  leap.raise(state.version);
  state.lossy_epoch = state.leader_epoch;  // So that a broker keeps a copy that is not listed.
  state.lost_copies.clear();
  if (state.leader) state.previous_leader = std::exchange(state.leader, std::nullopt);
  state.isr.clear();
  state.elr.clear();
  state.last_known_elr = state.replicas;
  state.leader_reason = state.isr_reason = Reason::admin_request;
  state.leader_since = state.isr_since = now;
}

}  // namespace

Result<MetadataExport> as_outdated(MetadataExport exported, WallTime now) {
  REGENT_ASSIGN(stored, decode_metadata(exported.contents));
  Metadata& metadata = stored.metadata;
  // Forget recoverable topics: if one was undeleted since, its logs are set aside, not purged.
  std::erase_if(metadata.deleted, [](const auto& entry) { return entry.second.can_return(); });
  EpochLeap leap(now - exported.taken_at);
  leap.raise(exported.controller_epoch);
  leap.raise(metadata.cluster.last_incarnation);
  // Revisions advance less than once a microsecond, so this also exceeds earlier restores.
  metadata.cluster.revision = std::max(metadata.cluster.revision,
                                       std::chrono::microseconds(now.time_since_epoch()).count());
  for (auto& [id, broker] : metadata.brokers) {
    broker.told_up_to = metadata.cluster.revision;
    if (!broker.is_up()) continue;
    broker.liveness = Liveness::down;
    broker.stop_reason = Reason::admin_request;
    broker.since = now;
  }
  for (auto& [name, topic] : metadata.topics) {
    for (PartitionState& state : topic.partitions) distrust(state, leap, now);
  }
  if (leap.overflowed()) {
    return fail(ErrorCode::invalid_input,
                "the export is dated {}, so long ago that its epochs cannot be raised; check this "
                "machine's clock",
                to_string(exported.taken_at));
  }
  stored.history.push_back(
      {.time = now,
       .kind = EventKind::controller,
       .reason = Reason::admin_request,
       .possible_loss = true,
       .detail = "metadata restored from an export of " + to_string(exported.taken_at)});
  exported.contents = encode_metadata(metadata, stored.history);
  return exported;
}

Status retire_earlier_stores(MetadataExport& exported, WallTime now) {
  REGENT_ASSIGN(stored, decode_metadata(exported.contents));
  ClusterRecord& cluster = stored.metadata.cluster;
  cluster.imported_at = std::max(now, cluster.imported_at + 1ms);
  store_cluster_record(exported.contents, cluster);
  return {};
}

Result<std::optional<BrokerId>> find_running_broker(const Metadata& metadata,
                                                    const BrokerConfig& config) {
  REGENT_ASSIGN(credentials, Credentials::load(config.security.own));
  ConnectOptions options{.expected_cluster_id = metadata.cluster.id,
                         .connect_timeout = 1s,
                         .credentials = credentials};
  for (const auto& [id, broker] : metadata.brokers) options.admin_urls.push_back(broker.admin_url);
  if (options.admin_urls.empty()) return {std::nullopt};
  const auto backend = connect_to_cluster(options);
  if (!backend && backend.error().code == ErrorCode::not_authorized) {
    return fail(
        ErrorCode::unsafe,
        "a broker seems to be running, and will not say which ({}); stop every broker first",
        backend.error().message);
  }
  if (!backend || (*backend)->identity().cluster_id.empty()) return {std::nullopt};
  return {(*backend)->identity().answered_by};
}

}  // namespace regent
