#include <algorithm>

#include "cluster/controller/decisions.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/moves.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

using CopyCounts = std::map<BrokerId, std::int32_t>;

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

bool is_moving_for(const PartitionState& state, const Job& job) {
  return state.reassignment && state.reassignment->job == job.record.id;
}

Cause cause_of(const Job& job) {
  return {.reason = Reason::reassignment, .requested_by = job.record.requested_by};
}

/// Counts the copies running into each broker. A copy with no leader to read from does not count.
CopyCounts count_copies(const Metadata& metadata, const std::vector<const Job*>& jobs) {
  CopyCounts copies;
  for (const Job* job : jobs) {
    for_each_move(metadata, *job, [&](auto&, auto, const PartitionState& state, auto&) {
      if (!is_moving_for(state, *job) || !state.leader) return;
      for (const BrokerId broker : without(state.adding(), state.isr)) ++copies[broker];
    });
  }
  return copies;
}

bool take_room(const PartitionState& state, const Job& job, CopyCounts& copies) {
  const BrokerList added = copies_to_start(state);
  for (const BrokerId broker : added) {
    if (!state.leader || copies[broker] >= job.record.max_concurrent) return false;
  }
  for (const BrokerId broker : added) ++copies[broker];
  return true;
}

/// True while any of the job's moves is unfinished.
bool advance_moves(Draft& draft, const Job& job, CopyCounts& copies) {
  bool unfinished = false;
  for_each_move(draft.metadata(), job,
                [&](const Topic& topic, PartitionIndex index, const PartitionState& current,
                    const Move& move) {
                  const bool in_place = !current.reassignment && current.replicas == move.to;
                  const bool unclaimed = current.last_job < job.record.id && !in_place;
                  std::optional<PartitionState> state;
                  if (unclaimed) claim_for_move(state.emplace(current), job.record.id, move.to);

                  const PartitionState& latest = state ? *state : current;
                  if (is_moving_for(latest, job) && latest.reassignment->queued &&
                      take_room(latest, job, copies)) {
                    start_move(state ? *state : state.emplace(current));
                  }
                  if (state) {
                    draft.update_partition(topic, index, std::move(*state), cause_of(job));
                    settle_partition(draft, move.partition, cause_of(job));
                  }
                  unfinished = unfinished || is_moving_for(current, job);
                });
  return unfinished;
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

/// True if the pass freed room for more copies, as when a retargeted move drops one.
bool advance_running_jobs(Draft& draft) {
  std::vector<const Job*> running;
  for (const auto& [id, job] : draft.metadata().jobs) {
    if (job.record.state == JobState::running) running.push_back(&job);
  }
  CopyCounts copies = count_copies(draft.metadata(), running);
  // Newest first: a newer job may retarget the last moves that an older job was waiting for.
  std::ranges::reverse(running);
  for (const Job* job : running) {
    if (!advance_moves(draft, *job, copies)) end_job(draft, *job);
  }
  CopyCounts remaining = count_copies(draft.metadata(), running);
  return std::ranges::any_of(
      copies, [&](const auto& entry) { return remaining[entry.first] < entry.second; });
}

}  // namespace

void advance_jobs(Draft& draft) {
  // Repeat while room is freed, since no later event is sure to give it to a queued move.
  while (advance_running_jobs(draft)) continue;
  forget_old_jobs(draft);
}

}  // namespace regent
