#include "admin/serve/jobs/job_view.h"

#include <algorithm>
#include <ranges>

#include "admin/backend/kafka/config_requests.h"
#include "admin/rules/config_values.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Whether the snapshot shows a finished move as it was earlier, which would read as a mismatch.
bool lags_behind_move(const PartitionState& state, const ServedMove& move, WallTime taken_at) {
  if (move.stage != MoveStage::done || !move.ended || state.replicas == move.line.replicas) {
    return false;
  }
  return taken_at <= *move.ended || (taken_at < *move.ended + metadata_lag_allowed &&
                                     looks_mid_move(state, *move.from, move.line.replicas));
}

// A move counts as running until the runner has seen it end. So whoever waits for a job finds its
// throttle gone and its leaders elected.
void show_move(PartitionState& state, const ServedMove& move, JobId job, WallTime taken_at) {
  const BrokerList& from = *move.from;
  const BrokerList& target = move.line.replicas;
  if (from != target || move.replaces) state.last_job = job;
  std::optional<Reassignment>& shown = state.reassignment;
  if (move.has_ended() && (shown || !lags_behind_move(state, move, taken_at))) return;
  const bool is_waiting = move.stage == MoveStage::waiting;
  if (!shown) {
    const bool is_queued = is_waiting && state.replicas != target;
    const bool has_left = among(state.replicas, from).empty();
    shown = Reassignment{job, is_queued || has_left ? state.replicas : from, target, is_queued};
  } else if (shown->target == target || (is_waiting && shown->target == move.replaces)) {
    // Kafka does not keep the order of the original replicas.
    const bool has_same_origin = std::ranges::is_permutation(shown->original, from);
    shown = Reassignment{job, has_same_origin ? from : shown->original, target,
                         shown->target != target};
    if (move.cancelling) shown = Reassignment{job, shown->original, shown->original};
  } else {
    return;
  }
  state.last_job = job;
}

void show_job(Snapshot& snapshot, const ServedJob& job, bool with_moves) {
  Metadata& metadata = snapshot.metadata;
  const JobId id = job.record.id;
  metadata.cluster.last_job = std::max(metadata.cluster.last_job, id);
  Job& shown = metadata.jobs[id] = Job{job.record};
  for (const ServedMove& move : job.moves) {
    const PartitionIndex index = move.line.partition;
    if (with_moves) shown.moves.push_back({{move.topic_id, index}, *move.from, move.line.replicas});
    const PartitionState* state = partition_of(metadata, move);
    if (state == nullptr || state->last_job > id) continue;
    show_move(metadata.topics.at(move.line.topic).partitions[index], move, id,
              snapshot.taken_at.value_or(WallTime::max()));
  }
}

/// Works on metadata that is const, and on metadata that is not.
auto* find_timed_overrides(auto& metadata, const TimedConfig& config) {
  auto* found = config.scope == ConfigScope::cluster ? &metadata.cluster.overrides : nullptr;
  if (config.scope == ConfigScope::topic) {
    const auto topic = metadata.topics.find(config.name);
    if (topic != metadata.topics.end() && topic->second.id == config.topic_id) {
      found = &topic->second.overrides;
    }
  } else if (config.scope == ConfigScope::broker) {
    for (auto& entry : metadata.brokers) {
      if (raw(entry.first) == parse_integer(config.name)) found = &entry.second.overrides;
    }
  }
  return found;
}

}  // namespace

const PartitionState* partition_of(const Metadata& metadata, const ServedMove& move) {
  const Topic* topic = metadata.topic(move.line.topic);
  return topic != nullptr && topic->id == move.topic_id ? metadata.partition(move.line.name())
                                                        : nullptr;
}

const Overrides* overrides_of(const Metadata& metadata, const TimedConfig& config) {
  return find_timed_overrides(metadata, config);
}

bool is_timed_value(const TimedConfig& config, const std::optional<std::string>& value) {
  return value && (is_same_config_value(*value, config.value) ||
                   (config.earlier && is_same_config_value(*value, *config.earlier)));
}

std::optional<std::string> override_in(const Overrides& overrides, const std::string& key) {
  const auto found = overrides.values.find(key);
  return found == overrides.values.end() ? std::nullopt : std::optional(found->second);
}

void show_work(Snapshot& snapshot, const StoredWork& work, std::optional<JobId> wanted) {
  snapshot.capabilities.insert({Capability::jobs, Capability::timed_configs});
  // Newest first, since a partition belongs to the latest job that named it.
  for (const auto& [id, job] : std::views::reverse(work.jobs)) {
    show_job(snapshot, *job, job->is_running() || id == wanted);
  }
  for (const TimedConfig& config : work.timed_configs) {
    Overrides* overrides = find_timed_overrides(snapshot.metadata, config);
    if (overrides != nullptr && is_timed_value(config, override_in(*overrides, config.key))) {
      overrides->expiries[config.key] = config.expiry;
    }
  }
}

std::vector<std::string> describe_unattended(const StoredWork& work, WallTime now) {
  std::vector<std::string> warnings;
  for (const TimedConfig& config : work.timed_configs) {
    const bool is_unclean = config.key == unclean_election_key;
    warnings.push_back(fmt::format(
        "{}={} on {} {} to end at {}, but stays until this server is started with "
        "--allow-changes, or you run `regent {}` on Kafka itself",
        printable(config.key), printable(config.value), owner_in_words(config.scope, config.name),
        config.expiry.at <= now ? "was" : "is", to_string(config.expiry.at),
        is_unclean ? "unclean off" : "configs --alter"));
  }
  for (const auto& [id, job] : work.jobs) {
    if (!job->is_running()) continue;
    const auto waiting = std::ranges::count(job->moves, MoveStage::waiting, &ServedMove::stage);
    warnings.push_back(fmt::format(
        "job {} is unfinished, and stays so until this server is started with --allow-changes. "
        "Kafka finishes the moves that have begun, {} will not start{}",
        id, counted(waiting, "queued move"),
        job->record.throttle ? ", and the throttle stays" : ""));
  }
  return warnings;
}

}  // namespace regent
