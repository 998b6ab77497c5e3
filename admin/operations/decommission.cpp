#include "admin/operations/decommission.h"

#include <algorithm>
#include <filesystem>

#include "admin/diagnose/wording.h"
#include "admin/operations/ask_patiently.h"
#include "admin/operations/reassignment.h"
#include "admin/operations/shutdown.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/save_file.h"
#include "cluster/base/state_path.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/voters.h"

namespace regent {
namespace {

Status refuse_stranded(const Metadata& metadata, BrokerId broker) {
  const std::vector<TopicPartition> stranded = stranded_partitions(metadata, broker);
  if (stranded.empty()) return {};
  std::vector<TopicPartition> only_here;
  for (const TopicPartition& name : stranded) {
    const PartitionState& state = *metadata.partition(name);
    if (without(united(state.isr, state.elr), {broker}).empty()) only_here.push_back(name);
  }
  if (!only_here.empty() && !metadata.is_up(broker)) {
    return fail(ErrorCode::unsafe,
                "broker {} is down and holds the only complete copy of {}. Start it so that the "
                "data can be copied; if it is gone for good, `regent doctor` shows how to go on "
                "without it and what that loses",
                broker, list_partitions(only_here));
  }
  return fail(ErrorCode::unsafe,
              "there is no leader to copy {} from; `regent doctor` shows how to bring one back",
              list_partitions(stranded));
}

Result<BrokerList> evacuation_targets(const Metadata& metadata, BrokerId broker,
                                      const std::optional<BrokerList>& chosen) {
  if (chosen) {
    for (const BrokerId target : *chosen) REGENT_TRY(find_broker(metadata, target));
    return *chosen;
  }
  BrokerList targets = without(metadata.live_brokers(), {broker});
  std::erase_if(targets, [&](BrokerId id) { return metadata.broker(id)->drained; });
  return targets;
}

/// The partitions that are listed as throttled with this broker as a source.
std::vector<TopicPartition> throttled_from(const Metadata& metadata, BrokerId broker) {
  std::vector<TopicPartition> partitions;
  for (const auto& [name, topic] : metadata.topics) {
    const TopicSettings settings = topic_settings(metadata, topic, broker);
    for (const auto& [index, source] : settings.leader_throttled.listed) {
      if (source == broker) partitions.push_back({name, index});
    }
  }
  return partitions;
}

/// Only whether it exists counts.
std::optional<std::string> member_note_path(const Backend& backend, BrokerId broker) {
  return user_state_path(fmt::format("decommission-{}", broker), backend.identity().cluster_id);
}

}  // namespace

std::vector<Assignment> Evacuation::all_moves() const {
  std::vector<Assignment> moves = plan.changes();
  moves.insert(moves.end(), under_way.begin(), under_way.end());
  return moves;
}

std::vector<TopicPartition> stranded_partitions(const Metadata& metadata, BrokerId broker) {
  std::vector<TopicPartition> stranded;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    if (!state.leader && contains(state.replicas, broker)) stranded.push_back({topic.name, index});
  });
  return stranded;
}

Result<Evacuation> plan_evacuation(const Snapshot& snapshot, BrokerId broker,
                                   const std::optional<BrokerList>& targets,
                                   std::optional<std::int64_t> throttle) {
  const Metadata& metadata = snapshot.metadata;
  REGENT_TRY(check_not_voter(metadata, broker));
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  REGENT_ASSIGN(brokers, evacuation_targets(metadata, broker, targets));
  REGENT_TRY(refuse_stranded(metadata, broker));
  Evacuation evacuation;
  bool needs_plan = false;
  std::vector<TopicPartition> homeless;
  metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto& state) {
    const BrokerList& eventual = eventual_replicas(state);
    if (contains(eventual, broker)) {
      needs_plan = true;
      if (without(brokers, eventual).empty()) homeless.push_back({topic.name, index});
    } else if (contains(state.replicas, broker)) {
      evacuation.under_way.push_back({topic.name, index, eventual});
    }
  });
  if (!homeless.empty()) {
    return fail(ErrorCode::unsafe,
                "broker {}'s copy of {} has nowhere to go: every {} has one already. Add a broker, "
                "name others with --to, or lower the replication factor first",
                broker, list_partitions(homeless),
                targets ? "broker of --to" : "live broker that is not drained");
  }
  if (!needs_plan) return evacuation;
  REGENT_ASSIGN(moves, plan(snapshot, {.only_on = broker,
                                       .brokers = brokers,
                                       .balance = Balance::none,
                                       .throttle = throttle > 0 ? throttle : std::nullopt}));
  evacuation.plan = std::move(moves);
  return evacuation;
}

Result<std::optional<JobId>> start_evacuation(Backend& backend, const Evacuation& evacuation,
                                              std::optional<std::int64_t> throttle, bool followed) {
  std::vector<Assignment> moves = evacuation.plan.changes();
  if (moves.empty() && throttle) moves = evacuation.under_way;
  if (moves.empty()) return std::optional<JobId>();
  // Additional, because a dead broker may be the very thing that another job is stuck on.
  REGENT_ASSIGN(
      started,
      start_reassignment(backend,
                         {.partitions = std::move(moves), .throttle = throttle, .additional = true},
                         std::nullopt, followed));
  return started.job_id;
}

Status release_leftover_throttles(Backend& backend, const Metadata& metadata, BrokerId broker) {
  if (!backend.is_kafka()) return {};
  const std::vector<TopicPartition> moved_off = throttled_from(metadata, broker);
  if (!moved_off.empty()) REGENT_TRY(backend.release_throttles(moved_off));
  return {};
}

Status retire_broker(Backend& backend, const Metadata& metadata, BrokerId broker,
                     Duration timeout) {
  if (metadata.is_up(broker)) {
    REGENT_ASSIGN(verdict, request_stop(backend, *metadata.broker(broker), false, timeout));
    if (!verdict.stopping)
      return Error{ErrorCode::unsafe, summarise_harm({broker}, verdict.impact)};
    REGENT_TRY(wait_until_stopped(backend, metadata, broker, timeout));
  }
  const Result<Done> forgotten = ask_patiently(backend, ForgetBroker{.broker = broker});
  if (!forgotten && forgotten.error().code != ErrorCode::unknown_broker) return forgotten.error();
  return poll_until({.timeout = timeout, .waiting_for = "the broker to be forgotten"},
                    [&]() -> Result<bool> {
                      REGENT_ASSIGN(snapshot, backend.snapshot({}));
                      return snapshot.metadata.broker(broker) == nullptr;
                    });
}

void remember_member(Backend& backend, BrokerId broker) {
  const auto path = member_note_path(backend, broker);
  if (!backend.is_kafka() || !path) return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(*path).parent_path(), ignored);
  (void)save_file(*path, "{\"decommission_note_version\": 1}\n");
}

bool was_once_a_member(Backend& backend, const Metadata& metadata, BrokerId broker) {
  if (backend.is_kafka()) {
    const auto path = member_note_path(backend, broker);
    std::error_code ignored;
    return (path && std::filesystem::exists(*path, ignored)) ||
           !throttled_from(metadata, broker).empty();
  }
  if (!backend.can(Capability::history)) return false;
  const auto events = backend.history({.broker = broker});
  return events && !events->empty();
}

}  // namespace regent
