#include "admin/snapshot_json/snapshot_json.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/framework/checks.h"

namespace regent {
namespace {

constexpr PositiveFlag job_flag{"--job", "ID", "Include the moves of this finished reassignment"};

Result<ExitCode> run_snapshot(Context& context) {
  const Arguments& args = context.args();
  SnapshotRequest request{.statuses = true, .topic = args[flags::topic]};
  if (const auto job = args[job_flag]) request.job = JobId{*job};
  REGENT_ASSIGN(snapshot, context.snapshot(request));
  if (request.topic) REGENT_TRY(require_topic(context, snapshot, *request.topic));
  if (request.job && !snapshot.metadata.jobs.contains(*request.job)) {
    return fail(ErrorCode::unknown_job, "the cluster remembers no job {}", *request.job);
  }
  context.note_if_stale(snapshot);
  if (!snapshot.unreachable.empty()) {
    context.warn("broker{} {} did not answer, so sizes and log ends there are unknown",
                 snapshot.unreachable.size() == 1 ? "" : "s", to_string(snapshot.unreachable));
  }
  context.write(snapshot_to_json(snapshot), true);
  return ExitCode::ok;
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Print the cluster as one JSON document",
          .description =
              "Any command that only reads or plans takes the document as --snapshot, and\n"
              "'regent local up --from-snapshot' starts a copy of the cluster from it.",
          .common = {.cluster = true, .snapshot = true},
          .flags = {flags::topic.with_help("Only this topic", "NAME"), job_flag},
          .examples = {"regent snapshot --bootstrap-server localhost:9092 > cluster.json",
                       "regent snapshot | jq '.partitions[] | select(.leader == -1)'"},
          .run = run_snapshot};
}

}  // namespace regent
