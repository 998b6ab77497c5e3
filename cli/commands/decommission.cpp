#include "admin/operations/decommission.h"

#include "cli/maintenance/cluster_view.h"
#include "cli/reassign/views.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// A broker that holds nothing has nothing to hand over, so its exit is quick.
constexpr Duration retirement_wait = 1min;

REGENT_ENUM(DecommissionState, planned, moving, emptied, done, refused)

struct DecommissionReport {
  BrokerId broker{};
  DecommissionState state = DecommissionState::refused;
  std::optional<JobId> job_id;
  std::vector<Assignment> moves;
  PlanSummary summary;
  std::vector<TopicPartition> stranded;
  REGENT_FIELDS(broker, state, job_id, moves, summary, stranded)
};

class DecommissionRun {
 public:
  explicit DecommissionRun(Context& context)
      : context_(context), broker_(*context.args().broker("--broker")), report_{broker_} {}

  Result<ExitCode> run() {
    // A topic created meanwhile may land on the broker, so look again after every round of moves.
    while (true) {
      REGENT_ASSIGN(snapshot, snapshot_to_act_on(context_, {.statuses = true}));
      const bool gone = has_left(snapshot.metadata);
      // Kafka may stop listing a broker that still has a registration, or throttles in its name.
      if (gone && !snapshot.is_kafka()) {
        context_.print("Broker {} is decommissioned already.", broker_);
        return finish(DecommissionState::done);
      }
      if (!gone) REGENT_TRY(find_broker(snapshot.metadata, broker_));
      if (!gone && !context_.dry_run()) remember_member(backend(), broker_);
      Result<ExitCode> ended = take_round(snapshot);
      if (!ended) return context_.report(ended.error(), as_json(report_));
      if (*ended != ExitCode::ok || !waited_) return ended;
    }
  }

 private:
  bool has_left(const Metadata& metadata) {
    if (metadata.broker(broker_) != nullptr || context_.offline()) return false;
    return waited_ || was_once_a_member(backend(), metadata, broker_);
  }

  Result<ExitCode> take_round(const Snapshot& snapshot) {
    waited_ = false;
    const bool up = snapshot.metadata.is_up(broker_);
    const bool stays_up = up && !snapshot.capabilities.contains(Capability::remote_shutdown);
    const std::optional<std::int64_t> throttle = context_.args().rate("--throttle");
    report_.stranded = stranded_partitions(snapshot.metadata, broker_);
    REGENT_ASSIGN(evacuation,
                  plan_evacuation(snapshot, broker_, context_.args().brokers("--to"), throttle));
    const std::vector<Assignment> moves = evacuation.all_moves();
    if (!moves.empty()) show(evacuation, moves);
    if (context_.dry_run()) {
      context_.print("This would move {} off broker {}, {}.", counted(std::ssize(moves), "replica"),
                     broker_,
                     stays_up ? "and leave it for you to stop"
                     : up     ? "stop it and forget it"
                              : "and forget it");
      return finish(DecommissionState::planned);
    }
    if (moves.empty()) return retire(snapshot.metadata, stays_up);
    const bool wait = context_.args().has("--wait");
    REGENT_ASSIGN(job, start_evacuation(backend(), evacuation, throttle, wait));
    report_.state = DecommissionState::moving;
    if (!snapshot.is_kafka()) {
      report_.job_id = job ? job : snapshot.metadata.partition(moves.front().name())->last_job;
    }
    context_.print("{} {} off broker {}.",
                   report_.job_id ? fmt::format("Job {} is moving", *report_.job_id) : "Moving",
                   counted(std::ssize(moves), "replica"), broker_);
    if (wait) return wait_for({.partitions = moves, .throttle = throttle});
    context_.note("Broker {} is not forgotten yet: run this again with --wait to finish{}.",
                  broker_,
                  snapshot.is_kafka() && throttle > 0 ? ", which also removes the throttle" : "");
    return finish(DecommissionState::moving);
  }

  Result<ExitCode> retire(const Metadata& metadata, bool stays_up) {
    REGENT_TRY(release_leftover_throttles(backend(), metadata, broker_));
    if (stays_up) {
      context_.print("Broker {} holds no replicas, and is still running.", broker_);
      context_.note(
          "This cluster cannot stop a broker remotely, and may give it new partitions. Stop "
          "it on its machine, then run this again to have it forgotten.");
      return finish(DecommissionState::emptied);
    }
    REGENT_TRY(retire_broker(backend(), metadata, broker_, retirement_wait));
    context_.print("Broker {} holds no replicas, and is {}forgotten.", broker_,
                   metadata.is_up(broker_) ? "stopped and " : "");
    return finish(DecommissionState::done);
  }

  void show(const Evacuation& evacuation, const std::vector<Assignment>& moves) {
    report_.moves = moves;
    report_.summary = evacuation.plan.summary;
    if (moves.size() > evacuation.under_way.size()) show_plan_summary(context_, report_.summary);
    context_.warn(evacuation.plan.warnings);
  }

  Result<ExitCode> wait_for(const StartReassignment& request) {
    REGENT_ASSIGN(progress, see_through_showing_progress(context_, request));
    if (progress.state == MoveState::running || progress.state == MoveState::blocked) {
      return fail(ErrorCode::timed_out,
                  "the moves off broker {} have not finished; {}, so run this again", broker_,
                  backend().is_kafka() ? "only those begun go on" : "they go on");
    }
    // Planning again at once would undo what another administrator has just decided.
    REGENT_ASSIGN(after, current_snapshot(backend()));
    for (const Assignment& move : request.partitions) {
      const PartitionState* state = after.metadata.partition(move.name());
      if (state == nullptr || !contains(eventual_replicas(*state), broker_)) continue;
      return fail(ErrorCode::failed, "the move of {} off broker {} was cancelled; the broker stays",
                  printable(to_string(move.name())), broker_);
    }
    waited_ = true;
    return ExitCode::ok;
  }

  /// Connected already, by the first snapshot.
  Backend& backend() { return **context_.backend(); }

  ExitCode finish(DecommissionState state) {
    report_.state = state;
    if (context_.json()) context_.print_json(as_json(report_));
    return ExitCode::ok;
  }

  Context& context_;
  BrokerId broker_;
  DecommissionReport report_;
  bool waited_ = false;  ///< The last round saw its moves through, so another follows.
};

Result<ExitCode> run_decommission(Context& context) {
  REGENT_TRY(context.args().needs("--snapshot", {"--dry-run"}));
  const BrokerId broker = *context.args().broker("--broker");
  if (contains(context.args().brokers("--to").value_or(BrokerList()), broker)) {
    return fail(ErrorCode::invalid_usage, "--to includes broker {}, which is the one to remove",
                broker);
  }
  return DecommissionRun(context).run();
}

}  // namespace

Command decommission_command() {
  return {
      .name = "decommission",
      .summary = "Move a broker's replicas off, then stop and forget it",
      .description =
          "The broker may be alive or dead. Each of its replicas is copied once and nothing else\n"
          "moves. It refuses (exit 4) while that would give up a partition's only copy. Without\n"
          "--wait it only starts the moves; running it again carries on from wherever they are.\n"
          "On Apache Kafka a broker that is alive is only emptied: stop it, and run this again.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {{"--broker", FlagType::broker, "N", "The broker to remove", Occurs::required},
                {"--to", FlagType::brokers, "IDS",
                 "Where its replicas go (default: any live broker that is not drained)"},
                {"--throttle", FlagType::rate, "RATE", "Bytes a second for the copies, per broker"},
                {"--wait", FlagType::toggle, "", "Wait for the moves, and finish the job"}},
      .examples = {"regent decommission --broker 3 --dry-run",
                   "regent decommission --broker 3 --to 4,5 --throttle 50MB --wait"},
      .run = run_decommission};
}

}  // namespace regent
