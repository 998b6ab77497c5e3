#include <algorithm>

#include "cluster/controller/decisions.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/moves.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

/// Calls `visit(topic, index, state, move)` for each of the job's partitions that still exists.
void for_each_move(const Metadata& metadata, const Job& job, auto&& visit) {
  const Topic* topic = nullptr;
  for (const Move& move : job.moves) {
    if (topic == nullptr || topic->id != move.partition.topic) {
      topic = metadata.topic(move.partition.topic);
    }
    if (topic == nullptr) continue;
    visit(*topic, move.partition.index, topic->partitions[move.partition.index], move);
  }
}

Cause cause_of(const Job& job) {
  return {.reason = Reason::reassignment, .requested_by = job.record.requested_by};
}

void store_move(Draft& draft, const Job& job, const Topic& topic, PartitionIndex index,
                PartitionState state) {
  draft.update_partition(topic, index, std::move(state), cause_of(job));
  settle_partition(draft, {topic.id, index}, cause_of(job));
}

/// Queues a move for each partition that the job has yet to claim, and starts it if there is room.
void claim_partitions(Draft& draft, const Job& job) {
  for_each_move(draft.metadata(), job,
                [&](const Topic& topic, PartitionIndex index, const PartitionState& current,
                    const Move& move) {
                  const bool in_place = !current.reassignment && current.replicas == move.to;
                  if (in_place || current.last_job >= job.record.id) return;
                  PartitionState state = current;
                  claim_for_move(state, job.record.id, move.to);
                  if (draft.moves().has_room(state, job.record.max_concurrent)) start_move(state);
                  store_move(draft, job, topic, index, std::move(state));
                });
}

void start_queued_moves(Draft& draft, const Job& job) {
  while (const auto name = draft.moves().next_to_start(job.record)) {
    const Topic& topic = *draft.metadata().topic(name->topic);
    PartitionState state = topic.partitions[name->partition];
    start_move(state);
    store_move(draft, job, topic, name->partition, std::move(state));
  }
}

void end_job(Draft& draft, const Job& job) {
  std::int64_t missed = 0;
  for_each_move(
      draft.metadata(), job,
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state, const Move& move) {
        if (state.reassignment || state.replicas != move.to) {
          ++missed;
        } else if (!draft.settings().rehearses_kafka) {
          elect_preferred(draft, topic, index, cause_of(job));
        }
      });
  draft.claimed_jobs().erase(job.record.id);
  JobRecord record = job.record;
  record.state = missed == 0 ? JobState::done : JobState::cancelled;
  record.ended = draft.now();
  draft.put(JobUpdate{record, static_cast<std::int32_t>(job.moves.size())},
            draft.event(EventKind::job, cause_of(job), describe_job_end(record.id, missed)));
}

void forget_old_jobs(Draft& draft) {
  std::vector<JobRemoval> ended;
  for (const auto& [id, job] : draft.metadata().jobs) {
    if (job.record.state == JobState::running) continue;
    ended.push_back({id, static_cast<std::int32_t>(job.moves.size())});
  }
  for (std::size_t at = 0; at + ended_jobs_kept < ended.size(); ++at) draft.put(ended[at]);
}

}  // namespace

void advance_jobs(Draft& draft) {
  std::vector<const Job*> running;
  for (const auto& [id, job] : draft.metadata().jobs) {
    if (job.record.state == JobState::running) running.push_back(&job);
  }
  // Newest first: a newer job may retarget the last moves that an older job was waiting for.
  std::ranges::reverse(running);
  for (const Job* job : running) {
    // Before a job ends it looks again, since a partition that was in place may no longer be.
    const bool is_new = draft.claimed_jobs().insert(job->record.id).second;
    if (is_new || !draft.moves().has_moves(job->record.id)) claim_partitions(draft, *job);
  }
  for (const Job* job : running) {
    start_queued_moves(draft, *job);
    if (!draft.moves().has_moves(job->record.id)) end_job(draft, *job);
  }
  forget_old_jobs(draft);
}

}  // namespace regent
