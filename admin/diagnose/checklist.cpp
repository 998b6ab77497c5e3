#include <algorithm>

#include "admin/diagnose/diagnose.h"
#include "admin/diagnose/unclean_settings.h"
#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

std::string brokers_state(const Snapshot& snapshot) {
  BrokerList down;
  for (const auto& [id, record] : snapshot.metadata.brokers) {
    if (!record.is_up()) down.push_back(id);
  }
  const std::size_t all = snapshot.metadata.brokers.size();
  std::string state = fmt::format("{} of {} up{}", all - down.size(), all,
                                  snapshot.stale ? " when a controller last said" : "");
  if (!down.empty()) state += fmt::format("; down, so not asked: {}", to_string(down));
  if (!snapshot.unreachable.empty()) {
    state += fmt::format("; asked, but silent: {}", to_string(snapshot.unreachable));
  }
  return state;
}

std::string controller_state(const Snapshot& snapshot) {
  if (snapshot.described) return "unknown";
  if (snapshot.kraft && !snapshot.stale && !snapshot.controller)
    return "one answers; which is unknown";
  if (!snapshot.controller || snapshot.stale) return "none that answers";
  if (snapshot.kraft) {
    const BrokerList& absent = snapshot.kraft->absent;
    const BrokerList standby =
        without(without(snapshot.kraft->voters, {*snapshot.controller}), absent);
    return fmt::format("{} is active; standby: {}{}", *snapshot.controller,
                       standby.empty() ? "none" : to_string(standby),
                       absent.empty() ? "" : "; not in the quorum: " + to_string(absent));
  }
  return fmt::format("broker {}", *snapshot.controller);
}

std::string store_state(const Snapshot& snapshot) {
  if (snapshot.described) return "unknown";
  if (snapshot.is_kafka()) {
    return snapshot.kraft ? "KRaft" : "ZooKeeper, which is not asked";
  }
  const std::optional<StoreHealth>& store = snapshot.store;
  if (!store || store->kind.empty()) return "unknown";
  if (!store->reachable) return store->kind + ", unreachable";
  if (!store->latency_ms) return store->kind + ", reachable";
  return fmt::format("{}, answers in {}", store->kind,
                     *store->latency_ms == 0ms ? "under 1ms" : format_duration(*store->latency_ms));
}

std::string partitions_state(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  std::int64_t all = 0;
  std::int64_t offline = 0;
  std::int64_t behind = 0;
  std::int64_t moving = 0;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    ++all;
    if (!state.leader) ++offline;
    if (state.leader && state.under_replicated()) ++behind;
    if (state.reassignment) ++moving;
  });
  const bool moves_unknown = !rules_of(snapshot)->knows_moves();
  return fmt::format("{} in {}; {} offline, {} under-replicated, {}", all,
                     counted(std::ssize(metadata.topics), "topic"), offline, behind,
                     moves_unknown ? "moves unknown" : fmt::format("{} moving", moving));
}

/// Describes the last stop of each broker that is up again. Findings cover those still down.
std::string last_stops(const Metadata& metadata, const TimeWriter& write_time) {
  std::vector<std::string> stops;
  for (const auto& [id, record] : metadata.brokers) {
    if (!record.is_up() || record.stop_reason == Reason::none) continue;
    const std::string_view damage =
        record.start_reason == Reason::disk_replaced     ? " with a new disk"
        : record.start_reason == Reason::unclean_restart ? " without its unsynced records"
                                                         : "";
    stops.push_back(fmt::format("broker {} ({}, back at {}{})", id, spoken(record.stop_reason),
                                write_time(record.since), damage));
  }
  return join_some(stops);
}

}  // namespace

std::vector<ChecklistItem> checklist(const Snapshot& snapshot, const TimeWriter& write_time,
                                     const std::vector<CheckNotMade>& not_checked) {
  const bool known = !snapshot.answered_by || !snapshot.metadata.cluster.id.empty();
  std::vector<ChecklistItem> items{
      {"brokers", known ? brokers_state(snapshot) : "unknown"},
      {"controller", controller_state(snapshot)},
      {snapshot.is_kafka() ? "metadata" : "store", store_state(snapshot)},
      {"partitions", known ? partitions_state(snapshot) : "unknown"}};
  if (snapshot.statuses.empty()) items.push_back({"disks and lag", "unknown"});
  const auto tells_space = [](const auto& entry) { return !entry.second.directories.empty(); };
  if (snapshot.kafka.release && !snapshot.statuses.empty() &&
      std::ranges::none_of(snapshot.statuses, tells_space)) {
    items.push_back({"disk space", "unknown; Kafka tells it from 3.3"});
  }
  if (snapshot.kraft && snapshot.kafka.release) {
    items.push_back(
        {"rules", fmt::format("Apache Kafka {}'s{}", to_string(*snapshot.kafka.release),
                              snapshot.kafka.newer_than_known ? ", though it is newer" : "")});
  }
  if (!unclean_setting(snapshot, std::nullopt).enabled) {
    items.push_back({"unclean election", "unknown, where only the controller's own file sets it"});
  }
  std::string stops = last_stops(snapshot.metadata, write_time);
  if (!stops.empty()) items.push_back({"last stops", std::move(stops)});
  std::map<std::string, std::vector<std::string>> codes_by_reason;
  for (const auto& [code, reason] : not_checked)
    codes_by_reason[reason].emplace_back(name_of(code));
  for (const auto& [reason, codes] : codes_by_reason) {
    items.push_back({"not checked", fmt::format("{}: {}", join(codes, ", "), reason)});
  }
  return items;
}

}  // namespace regent
