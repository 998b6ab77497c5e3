#include "admin/operations/reassignment.h"

#include <algorithm>
#include <filesystem>

#include "admin/backend/polling.h"
#include "admin/input/input_files.h"
#include "admin/operations/foreground_job.h"
#include "admin/operations/pacer.h"
#include "admin/plan/plan.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// Whether the file already holds this plan's rollback from before any move ran. Kafka forgets
/// where replicas came from, so a later run could not write that file again.
bool holds_earlier_rollback(const std::string& path, const std::vector<Assignment>& rollback,
                            const std::vector<Assignment>& sorted_plan, LogDirPlan log_dirs) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  auto file = read_plan_file(path);
  if (!file || file->partitions.size() != rollback.size()) return false;
  std::ranges::sort(file->partitions);
  for (std::size_t at = 0; at < rollback.size(); ++at) {
    const Assignment& saved = file->partitions[at];
    const bool still_there = std::ranges::is_permutation(saved.replicas, rollback[at].replicas);
    if (saved.name() != rollback[at].name() || (!still_there && rollback[at] != sorted_plan[at])) {
      return false;
    }
  }
  // The file may name more directories: those of the replicas that have arrived since.
  for (const RequestedLogDir& saved : file->log_dirs) {
    const auto named =
        log_dirs.find({saved.partition.topic, saved.partition.partition, saved.broker});
    if (named != log_dirs.end() && named->second == saved.path) log_dirs.erase(named);
  }
  return log_dirs.empty();
}

bool is_under_way(const Progress& progress) {
  return progress.count(MoveState::running) + progress.count(MoveState::blocked) > 0;
}

/// Takes readings until no move is under way, or until the timeout.
Result<Progress> follow_moves(Backend& backend, const SnapshotRequest& request,
                              std::optional<Duration> timeout,
                              const std::function<Result<Progress>(const Snapshot&)>& read,
                              const Callback<const Progress&>& report) {
  // Each reading asks every broker for the sizes of its logs, so they are taken less often.
  const Polling polling{.timeout = timeout,
                        .waiting_for = "the reassignment",
                        .interval = 2 * backend.polling_interval()};
  std::optional<Progress> latest;
  const auto ended =
      wait_for_snapshot(backend, request, polling, [&](const Snapshot& snapshot) -> Result<bool> {
        REGENT_ASSIGN(progress, read(snapshot));
        latest = std::move(progress);
        report(*latest);
        return !is_under_way(*latest);
      });
  if (!ended && (ended.error().code != ErrorCode::timed_out || !latest)) return ended.error();
  return std::move(*latest);
}

Result<Progress> follow_foreground_job(Backend& backend, ForegroundJob job,
                                       std::optional<Duration> timeout,
                                       const Callback<const Progress&>& report) {
  const auto read = [&](const Snapshot& snapshot) { return job.advance(snapshot); };
  REGENT_ASSIGN(progress,
                follow_moves(backend, {.statuses = true, .brief = true}, timeout, read, report));
  if (!is_under_way(progress)) REGENT_TRY(job.finish(progress));
  return std::move(progress);
}

Result<Progress> follow_jobs(Backend& backend, const std::vector<Assignment>& plan,
                             std::optional<Duration> timeout,
                             const Callback<const Progress&>& report, Pacer* pacer) {
  SnapshotRequest request{.statuses = true};
  const auto read = [&](const Snapshot& snapshot) -> Result<Progress> {
    if (pacer != nullptr) REGENT_TRY(pacer->step(backend, snapshot, plan));
    Progress progress = progress_of(snapshot, plan);
    // Keep asking for the job by id, so that its moves still count in the totals after it ends.
    if (!progress.jobs.empty()) request.job = progress.jobs.back().id;
    return progress;
  };
  return follow_moves(backend, request, timeout, read, report);
}

}  // namespace

Status save_rollback(const Backend& backend, const std::string& path,
                     const std::vector<Assignment>& rollback, std::vector<Assignment> plan,
                     const std::optional<LogDirPlan>& log_dirs) {
  const LogDirPlan back = log_dirs.value_or(LogDirPlan());
  // Running a finished plan again must not replace its rollback with the plan itself.
  std::ranges::sort(plan);
  std::error_code ignored;
  if (plan == rollback && back.empty() && std::filesystem::is_regular_file(path, ignored) &&
      !std::filesystem::is_empty(path, ignored)) {
    return {};
  }
  const bool is_remembered = backend.can(Capability::jobs) && !log_dirs;
  if (!is_remembered && holds_earlier_rollback(path, rollback, plan, back)) return {};
  const Status saved = save_file(path, plan_to_json(rollback, back) + '\n');
  if (saved) return {};
  return fail(saved.error().code, "{}. Without its rollback plan the reassignment was not started",
              saved.error().message);
}

Result<JobStarted> start_reassignment(Backend& backend, const StartReassignment& request,
                                      const std::optional<std::string>& rollback_file,
                                      bool followed) {
  const bool starts_later = followed && !backend.can(Capability::jobs);
  // Retrying is safe: starting a plan that is already running just reattaches to it.
  if (request.dry_run || (!rollback_file && !starts_later)) return ask_with_retry(backend, request);
  StartReassignment trial = request;
  trial.dry_run = true;
  REGENT_ASSIGN(checked, ask_with_retry(backend, trial));
  if (rollback_file) {
    REGENT_TRY(save_rollback(backend, *rollback_file, checked.current, request.partitions));
  }
  if (starts_later) return std::move(checked);
  return ask_with_retry(backend, request);
}

Result<Progress> check_reassignment(Backend& backend, const Snapshot& snapshot,
                                    const std::vector<Assignment>& plan) {
  if (backend.can(Capability::jobs)) return progress_of(snapshot, plan);
  ForegroundJob job = ForegroundJob::watching(backend, plan);
  Result<Progress> progress = job.advance(snapshot);
  if (!job.is_in_doubt()) return progress;
  REGENT_TRY(
      wait_for_snapshot(backend, {.statuses = true, .brief = true}, {}, [&](const Snapshot& later) {
        progress = job.advance(later);
        return !progress || !job.is_in_doubt();
      }));
  return progress;
}

Result<Progress> wait_for_reassignment(Backend& backend, const std::vector<Assignment>& plan,
                                       std::optional<Duration> timeout,
                                       const Callback<const Progress&>& report) {
  if (!backend.can(Capability::jobs)) {
    return follow_foreground_job(backend, ForegroundJob::watching(backend, plan), timeout, report);
  }
  return follow_jobs(backend, plan, timeout, report, nullptr);
}

Result<Progress> see_reassignment_through(Backend& backend, const StartReassignment& request,
                                          std::optional<Duration> timeout,
                                          const Callback<const Progress&>& report, Pacer* pacer) {
  if (backend.can(Capability::jobs)) {
    return follow_jobs(backend, request.partitions, timeout, report, pacer);
  }
  return follow_foreground_job(backend, ForegroundJob::running(backend, request, pacer), timeout,
                               report);
}

Result<std::vector<Assignment>> plan_of_job(const Snapshot& snapshot, JobId job,
                                            BrokerList Move::* side) {
  const Metadata& metadata = snapshot.metadata;
  const auto found = metadata.jobs.find(job);
  if (found == metadata.jobs.end()) {
    std::vector<std::string> known;
    known.reserve(metadata.jobs.size());
    for (const auto& entry : metadata.jobs) known.push_back(fmt::format("{}", entry.first));
    return fail(ErrorCode::unknown_job, "there is no job {}; the cluster remembers {}", job,
                known.empty() ? "none" : join(known, ", "));
  }
  std::vector<Assignment> plan;
  for (const Move& move : found->second.moves) {
    const Topic* topic = metadata.topic(move.partition.topic);
    if (topic != nullptr) plan.push_back({topic->name, move.partition.index, move.*side});
  }
  if (!plan.empty()) return plan;
  return fail(ErrorCode::not_found, "none of the partitions of job {} is known any more", job);
}

std::vector<std::string> factor_changes(const Metadata& metadata,
                                        const std::vector<Assignment>& plan, bool or_more) {
  std::vector<std::string> changes;
  for (const Assignment& line : plan) {
    const PartitionState* state = metadata.partition(line.name());
    if (state == nullptr) continue;
    const auto before = eventual_replicas(*state).size();
    const auto after = line.replicas.size();
    if (after == before || (after > before && !or_more)) continue;
    changes.push_back(
        fmt::format("{} ({} to {})", printable(to_string(line.name())), before, after));
  }
  return changes;
}

std::vector<std::string> reassignment_warnings(const Snapshot& snapshot,
                                               const std::vector<Assignment>& plan,
                                               const PlanSummary& summary) {
  std::vector<std::string> warnings = warnings_about(snapshot, plan);
  if (const auto lowered = factor_changes(snapshot.metadata, plan, false); !lowered.empty()) {
    warnings.push_back("the plan lowers the replication factor of " + join_some(lowered));
  }
  for (const BrokerChange& broker : summary.brokers) {
    const auto status = snapshot.statuses.find(broker.id);
    if (status == snapshot.statuses.end() || status->second.directories.empty()) continue;
    std::int64_t free_bytes = 0;
    for (const DirectoryUsage& usage : status->second.directories) free_bytes += usage.free_bytes;
    if (broker.bytes_in <= free_bytes) continue;
    warnings.push_back(fmt::format("broker {} is to receive {}, and has only {} free", broker.id,
                                   format_bytes(broker.bytes_in), format_bytes(free_bytes)));
  }
  return warnings;
}

}  // namespace regent
