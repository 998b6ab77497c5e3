#include "admin/operations/reassignment.h"

#include <algorithm>
#include <filesystem>

#include "admin/operations/polling.h"
#include "admin/plan/plan_json.h"
#include "cluster/base/readable.h"
#include "cluster/base/save_file.h"
#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"

namespace regent {
namespace {

/// Each reading asks every broker for the sizes of its logs, so they are taken less often.
constexpr Duration progress_interval = 400ms;

/// Safe to repeat, because a plan that is running already is reattached to.
Result<JobStarted> submit_plan(Backend& backend, const StartReassignment& request) {
  JobStarted started;
  REGENT_TRY(poll_until({.waiting_for = "a controller"}, [&]() -> Result<bool> {
    REGENT_ASSIGN(reply, backend.ask(request));
    started = std::move(reply);
    return true;
  }));
  return started;
}

Status save_rollback(const std::string& path, const std::vector<Assignment>& rollback,
                     std::vector<Assignment> plan) {
  // Running a finished plan again must not replace its rollback with the plan itself.
  std::ranges::sort(plan);
  std::error_code ignored;
  if (plan == rollback && std::filesystem::is_regular_file(path, ignored) &&
      !std::filesystem::is_empty(path, ignored)) {
    return {};
  }
  const Status saved = save_file(path, plan_to_json(rollback) + '\n');
  if (saved) return {};
  return fail(saved.error().code, "{}. Without its rollback plan the reassignment was not started",
              saved.error().message);
}

bool is_under_way(const Progress& progress) {
  return progress.count(MoveState::running) + progress.count(MoveState::blocked) > 0;
}

}  // namespace

Result<JobStarted> start_reassignment(Backend& backend, const StartReassignment& request,
                                      const std::optional<std::string>& rollback_file) {
  if (request.dry_run || !rollback_file) return submit_plan(backend, request);
  StartReassignment trial = request;
  trial.dry_run = true;
  REGENT_ASSIGN(checked, submit_plan(backend, trial));
  REGENT_TRY(save_rollback(*rollback_file, checked.current, request.partitions));
  return submit_plan(backend, request);
}

Result<JobStarted> rehearse_reassignment(const Metadata& metadata,
                                         const StartReassignment& request) {
  REGENT_CHECK(request.dry_run);
  ControllerState state{.metadata = metadata};
  const BrokerSettings settings;
  Draft draft(state, settings, WallTime(), UuidBits());
  return decide(draft, request, Principal());
}

Result<Progress> wait_for_reassignment(Backend& backend, const std::vector<Assignment>& plan,
                                       std::optional<Duration> timeout,
                                       const Callback<const Progress&>& report) {
  const Polling polling{
      .timeout = timeout, .waiting_for = "the reassignment", .interval = progress_interval};
  SnapshotRequest request{.statuses = true};
  std::optional<Progress> latest;
  const auto ended =
      wait_for_snapshot(backend, request, polling, [&](const Snapshot& snapshot) -> Result<bool> {
        latest = progress_of(snapshot, plan);
        // Asked for by name, a job's moves still count towards the totals once it has ended.
        if (!latest->jobs.empty()) request.job = latest->jobs.back().id;
        report(*latest);
        return !is_under_way(*latest);
      });
  if (!ended && (ended.error().code != ErrorCode::timed_out || !latest)) return ended.error();
  return std::move(*latest);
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
  std::vector<std::string> warnings;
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
