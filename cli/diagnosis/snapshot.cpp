#include "admin/snapshot/activity.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/framework/checks.h"

namespace regent {
namespace {

constexpr PositiveFlag job_flag{"--job", "ID", "Include the moves of this finished reassignment"};
constexpr Toggle quick_flag{"--quick", "Leave out rates, groups and signs of trouble to come"};

Result<ExitCode> run_snapshot(Context& context) {
  const Arguments& args = context.args();
  SnapshotRequest request{.statuses = true, .topic = args[flags::topic]};
  REGENT_TRY(args.excludes(quick_flag, {flags::window}));
  REGENT_ASSIGN(window, rate_window(context));
  if (!args.has(quick_flag)) {
    request.rates_over = window;
    request.groups = request.signals = true;
    if (!args.has(flags::window)) request.watch.least = 1s;
  }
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
  if (snapshot.activity && !snapshot.activity->group_gaps.empty()) {
    context.warn("groups may be missing, so bytes out are unknown: {}",
                 snapshot.activity->group_gaps.front());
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
          .flags = {flags::topic.with_help("Only this topic", "NAME"), job_flag, flags::window,
                    quick_flag},
          .examples = {"regent snapshot --bootstrap-server localhost:9092 > cluster.json",
                       "regent snapshot | jq '.partitions[] | select(.leader == -1)'"},
          .run = run_snapshot};
}

}  // namespace regent
