#include "admin/backend/regent/controller_steps.h"

#include "admin/backend/polling.h"

namespace regent {

// A job gets new limits by being started again. The trial makes sure that this only reattaches.
Status throttle_controller_jobs(Backend& backend, const std::vector<Assignment>& moves,
                                std::int64_t rate, const Callback<std::string_view>& warn) {
  REGENT_ASSIGN(now, backend.snapshot({}));
  const Metadata& metadata = now.metadata;
  std::set<JobId> jobs;
  for (const Assignment& line : moves) {
    const PartitionState* state = metadata.partition(line.name());
    if (state != nullptr && state->reassignment && state->reassignment->target == line.replicas) {
      jobs.insert(state->reassignment->job);
    }
  }
  for (const auto& [id, job] : metadata.jobs) {
    if (!jobs.contains(id) || job.record.throttle == rate) continue;
    StartReassignment again{.throttle = rate, .dry_run = true};
    for (const Move& move : job.moves) {
      const Topic* topic = metadata.topic(move.partition.topic);
      if (topic == nullptr) continue;
      again.partitions.push_back({topic->name, move.partition.index, move.to});
    }
    const Result<JobStarted> trial = backend.ask(again);
    if (!trial && is_transient(trial.error().code)) return trial.error();
    again.dry_run = false;
    if (trial && trial->reattached) {
      REGENT_TRY(backend.ask(again));
    } else if (!trial) {
      warn(fmt::format("job {} was changed since it began, so it keeps its throttle", id));
    }
  }
  return {};
}

Result<bool> cordon_through_controller(Backend& backend, BrokerId broker) {
  const Result<Done> done = backend.ask(AlterConfigs{
      ConfigScope::broker, std::to_string(raw(broker)), {{std::string(cordon_key), "*"}}});
  // In the middle of an upgrade the controller may not know the key.
  if (!done && done.error().code != ErrorCode::invalid_config) return done.error();
  return done.ok();
}

Status probe_regent_brokers(Backend& backend, Snapshot& taken) {
  const Metadata& metadata = taken.metadata;
  const std::string topic = metadata.topics.empty() ? "" : metadata.topics.begin()->first;
  REGENT_ASSIGN(probe, backend.snapshot({.statuses = true, .topic = topic}));
  for (const auto& [id, broker] : metadata.brokers) {
    const bool answered = probe.metadata.is_up(id) && !contains(probe.unreachable, id);
    if (broker.liveness == Liveness::live && !answered) taken.unreachable.push_back(id);
  }
  return {};
}

}  // namespace regent
