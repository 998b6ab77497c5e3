#include "admin/serve/jobs/job_decisions.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/serve/jobs/job_view.h"
#include "cluster/controller/job_limits.h"

namespace regent {

ServedJob make_job(const Snapshot& snapshot, const StartReassignment& request,
                   const std::vector<Assignment>& rollback, JobRecord record, Instant now) {
  const Metadata& metadata = snapshot.metadata;
  ServedJob job{with_limits(std::move(record), request), request.throttle == -1};
  std::vector<Assignment> plan = request.partitions;
  std::ranges::sort(plan);
  for (std::size_t at = 0; at < plan.size(); ++at) {
    ServedMove& move = job.moves.emplace_back();
    move.line = plan[at];
    move.topic_id = metadata.topic(move.line.topic)->id;
    move.observe(metadata.partition(move.line.name()), now, /*will_start=*/true);
    // Only an earlier job knows the order of a moving partition's original replicas.
    if (std::ranges::is_permutation(*move.from, rollback[at].replicas)) {
      move.from = rollback[at].replicas;
    }
    if (!request.throttle && !job.record.throttle && move.stage == MoveStage::moving) {
      job.record.throttle = throttle_in_force(metadata, move.line);
    }
  }
  return job;
}

void yield_to_later_jobs(ServedJob& job, std::set<TopicPartition>& claimed) {
  for (ServedMove& move : job.moves) {
    if (claimed.insert(move.line.name()).second) continue;
    move.cancelling = false;
    if (!move.has_ended()) move.stage = MoveStage::diverged;
  }
}

std::vector<TopicPartition> observe_job(ServedJob& job, const Metadata& metadata,
                                        const std::set<std::string>& deleted, Instant now) {
  std::vector<TopicPartition> disturbed;
  for (ServedMove& move : job.moves) {
    const bool is_missing = metadata.topic(move.line.topic) == nullptr;
    if (move.has_ended() || (is_missing && !deleted.contains(move.line.topic))) continue;
    const PartitionState* state = partition_of(metadata, move);
    move.observe(state, now, /*will_start=*/true);
    if (move.stage == MoveStage::diverged && !move.cancelling)
      disturbed.push_back(move.line.name());
    if (move.stage == MoveStage::waiting && move.cancelling && !state->reassignment) {
      move.stage = MoveStage::diverged;
    }
  }
  for (ServedMove& move : job.moves) {
    if (!disturbed.empty() && move.stage == MoveStage::waiting && !move.cancelling) {
      move.stage = MoveStage::diverged;
    }
  }
  return disturbed;
}

std::vector<TopicPartition> moves_to_cancel(const ServedJob& job, const Metadata& metadata) {
  std::vector<TopicPartition> names;
  for (const ServedMove& move : job.moves) {
    const PartitionState* state = move.cancelling ? partition_of(metadata, move) : nullptr;
    if (!move.has_ended() && state != nullptr && state->reassignment) {
      names.push_back(move.line.name());
    }
  }
  return names;
}

bool is_just_cancelled(const ServedMove& move) {
  return move.cancelling && move.stage == MoveStage::diverged && !move.ended;
}

std::vector<Assignment> lists_to_restore(const ServedJob& job, const Metadata& metadata) {
  std::vector<Assignment> lists;
  for (const ServedMove& move : job.moves) {
    const PartitionState* state = is_just_cancelled(move) ? partition_of(metadata, move) : nullptr;
    if (state == nullptr || state->reassignment || state->replicas == *move.from) continue;
    // Any other order is someone's choice.
    const BrokerList kept = among(move.line.replicas, *move.from);
    if (std::ranges::is_permutation(state->replicas, *move.from) &&
        std::ranges::mismatch(kept, state->replicas).in1 == kept.end()) {
      lists.push_back({move.line.topic, move.line.partition, *move.from});
    }
  }
  return lists;
}

std::vector<Assignment> running_moves(const ServedJob& job) {
  std::vector<Assignment> lines;
  for (const ServedMove& move : job.moves) {
    if (move.stage == MoveStage::moving) lines.push_back(move.line);
  }
  return lines;
}

std::vector<std::size_t> moves_to_start(const ServedJob& job, const Snapshot& snapshot) {
  std::vector<std::size_t> batch;
  // A move in doubt may turn out to have been cancelled, and then no other should have started.
  if (std::ranges::count(job.moves, MoveStage::in_doubt, &ServedMove::stage) > 0) return batch;
  const auto rules = rules_of(snapshot);
  CopySlots slots(snapshot, job.record.max_concurrent, job.record.throttle.has_value());
  for (std::size_t at = 0; at < job.moves.size(); ++at) {
    const ServedMove& move = job.moves[at];
    if (move.stage != MoveStage::waiting || move.cancelling) continue;
    const PartitionState* state = partition_of(snapshot.metadata, move);
    const auto is_known = [&](BrokerId id) { return snapshot.metadata.broker(id) != nullptr; };
    if (state == nullptr || !slots.has_room(*state, move.line.replicas) ||
        !std::ranges::all_of(move.line.replicas, is_known) ||
        !rules->check_queued_move(move.line)) {
      continue;
    }
    slots.take(*state, move.line.replicas);
    batch.push_back(at);
  }
  return batch;
}

std::vector<ThrottleGroup> throttle_groups(const StoredWork& work) {
  std::vector<ThrottleGroup> groups;
  for (const auto& [id, job] : work.jobs) {
    if (!job->is_running() || !job->record.throttle) continue;
    ThrottleGroup joined{{id}, *job->record.throttle};
    for (const ServedMove& move : job->moves) {
      if (move.has_ended() || without(move.line.replicas, *move.from).empty()) continue;
      joined.brokers = united(united(std::move(joined.brokers), *move.from), move.line.replicas);
    }
    std::erase_if(groups, [&](const ThrottleGroup& group) {
      if (among(group.brokers, joined.brokers).empty()) return false;
      joined.jobs.insert(group.jobs.begin(), group.jobs.end());
      joined.rate = std::min(joined.rate, group.rate);
      joined.brokers = united(std::move(joined.brokers), group.brokers);
      return true;
    });
    groups.push_back(std::move(joined));
  }
  return groups;
}

}  // namespace regent
