#include <algorithm>
#include <set>

#include "cluster/controller/decisions.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/moves.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

Status check_limits(const StartReassignment& request) {
  if (request.partitions.empty()) {
    return fail(ErrorCode::invalid_assignment, "The plan names no partitions.");
  }
  if (request.throttle && *request.throttle < 1 && *request.throttle != -1) {
    return fail(ErrorCode::invalid_usage,
                "A throttle of {} would never let the move finish; -1 means none.",
                *request.throttle);
  }
  if (request.max_concurrent && *request.max_concurrent < 1) {
    return fail(ErrorCode::invalid_usage, "At least 1 copy must be allowed to run, not {}.",
                *request.max_concurrent);
  }
  return {};
}

/// The plan's moves, sorted by topic and partition.
Result<std::vector<Move>> read_moves(const Metadata& metadata, std::vector<Assignment> plan) {
  std::sort(plan.begin(), plan.end());
  std::vector<Move> moves;
  for (const Assignment& line : plan) {
    REGENT_ASSIGN(topic, find_partition(metadata, line.name()));
    REGENT_TRY(check_replicas(metadata, line.name(), line.replicas));
    const PartitionKey key{topic->id, line.partition};
    if (!moves.empty() && moves.back().partition == key) {
      return fail(ErrorCode::invalid_assignment, "The plan names {} twice.",
                  to_string(line.name()));
    }
    const PartitionState& state = topic->partitions[line.partition];
    REGENT_TRY(check_not_cordoned(
        metadata, line.name(),
        without(line.replicas, united(state.replicas, eventual_replicas(state)))));
    moves.push_back(
        {key, state.reassignment ? state.reassignment->original : state.replicas, line.replicas});
  }
  return moves;
}

Status check_targets_are_live(const Metadata& metadata, const std::vector<Move>& moves) {
  const BrokerList live = metadata.live_brokers();
  for (const Move& move : moves) {
    const BrokerList added = without(move.to, metadata.partition(move.partition)->replicas);
    const BrokerList absent = without(added, live);
    if (absent.empty()) continue;
    return fail(ErrorCode::broker_down,
                "The plan copies {}-{} to broker {}, which is {}. Start it, or plan without it.",
                metadata.topic(move.partition.topic)->name, move.partition.index, absent.front(),
                name_of(metadata.broker(absent.front())->liveness));
  }
  return {};
}

/// The running job that is carrying out exactly these moves, if any.
const Job* find_same_job(const Metadata& metadata, const std::vector<Move>& moves) {
  for (const auto& [id, job] : metadata.jobs) {
    const auto on_course = [&, running_job = id](const Move& asked, const Move& running) {
      if (asked.partition != running.partition || asked.to != running.to) return false;
      const PartitionState& state = *metadata.partition(asked.partition);
      if (!state.reassignment) return state.replicas == asked.to;
      return state.reassignment->job == running_job && state.reassignment->target == asked.to;
    };
    if (job.record.state == JobState::running &&
        std::equal(moves.begin(), moves.end(), job.moves.begin(), job.moves.end(), on_course)) {
      return &job;
    }
  }
  return nullptr;
}

Status check_idle(const Metadata& metadata) {
  for (const auto& [id, job] : metadata.jobs) {
    if (job.record.state != JobState::running) continue;
    return fail(ErrorCode::reassignment_in_progress,
                "Job {} is still moving partitions. Wait for it, cancel it, or pass --additional "
                "to run beside it.",
                id);
  }
  return {};
}

std::vector<Assignment> rollback_plan(const Metadata& metadata, const std::vector<Move>& moves) {
  std::vector<Assignment> plan;
  plan.reserve(moves.size());
  for (const Move& move : moves) {
    plan.push_back({metadata.topic(move.partition.topic)->name, move.partition.index, move.from});
  }
  return plan;
}

}  // namespace

Result<JobStarted> decide(Draft& draft, const StartReassignment& request, const Principal& by) {
  const Metadata& metadata = draft.metadata();
  REGENT_TRY(check_limits(request));
  REGENT_ASSIGN(moves, read_moves(metadata, request.partitions));
  const auto count = static_cast<std::int32_t>(moves.size());
  const Cause cause{.reason = Reason::reassignment, .requested_by = by.name};

  if (const Job* same = find_same_job(metadata, moves)) {
    const JobRecord record = with_limits(same->record, request);
    if (!request.dry_run && record != same->record) {
      draft.put(JobUpdate{record, count},
                draft.event(EventKind::job, cause, describe_new_limits(record)));
    }
    return JobStarted{record.id, /*reattached=*/true, rollback_plan(metadata, same->moves)};
  }

  if (!request.additional) REGENT_TRY(check_idle(metadata));
  REGENT_TRY(check_targets_are_live(metadata, moves));
  JobStarted started{.current = rollback_plan(metadata, moves)};
  if (request.dry_run) return started;

  ClusterRecord cluster = metadata.cluster;
  started.job_id = cluster.last_job = next(cluster.last_job);
  draft.put(std::move(cluster));
  const JobRecord record = with_limits({.id = *started.job_id,
                                        .max_concurrent = default_max_concurrent,
                                        .requested_by = by.name,
                                        .started = draft.now()},
                                       request);
  draft.put(JobUpdate{record, count, std::move(moves)},
            draft.event(EventKind::job, cause, describe_job_start(record, count)));
  return started;
}

Result<Cancelled> decide(Draft& draft, const CancelReassignment& request, const Principal& by) {
  const Metadata& metadata = draft.metadata();
  std::set<TopicPartition> named;
  if (request.partitions) {
    for (const TopicPartition& name : *request.partitions) {
      REGENT_TRY(find_partition(metadata, name));
      named.insert(name);
    }
  }
  Cancelled cancelled;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& current) {
        if (!current.reassignment) return;
        const TopicPartition name{topic.name, index};
        if (request.partitions && !named.contains(name)) return;
        cancelled.partitions.push_back(name);

        PartitionState state = current;
        claim_for_move(state, current.reassignment->job, current.reassignment->original);
        start_move(state);
        if (!finish_move(state, metadata.brokers, topic_policy(metadata, topic).min_isr)) {
          cancelled.pending.push_back(name);
        }
        if (request.dry_run) return;
        draft.update_partition(topic, index, std::move(state),
                               {.reason = Reason::reassignment, .requested_by = by.name});
      });
  return cancelled;
}

}  // namespace regent
