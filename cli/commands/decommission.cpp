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

REGENT_ENUM(DecommissionState, planned, moving, done, refused)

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
      if (was_forgotten(snapshot.metadata)) {
        context_.print("Broker {} is decommissioned already.", broker_);
        return finish(DecommissionState::done);
      }
      REGENT_TRY(find_broker(snapshot.metadata, broker_));
      Result<ExitCode> ended = take_round(snapshot);
      if (!ended) return context_.report(ended.error(), as_json(report_));
      if (*ended != ExitCode::ok || !waited_) return ended;
    }
  }

 private:
  bool was_forgotten(const Metadata& metadata) {
    if (metadata.broker(broker_) != nullptr || context_.offline()) return false;
    return was_once_a_member(backend(), broker_);
  }

  Result<ExitCode> take_round(const Snapshot& snapshot) {
    waited_ = false;
    const bool up = snapshot.metadata.is_up(broker_);
    if (up && !context_.dry_run()) REGENT_TRY(context_.require(Capability::remote_shutdown));
    const std::optional<std::int64_t> throttle = context_.args().rate("--throttle");
    report_.stranded = stranded_partitions(snapshot.metadata, broker_);
    REGENT_ASSIGN(evacuation,
                  plan_evacuation(snapshot, broker_, context_.args().brokers("--to"), throttle));
    const std::vector<Assignment> moves = evacuation.all_moves();
    if (!moves.empty()) show(evacuation, moves);
    if (context_.dry_run()) {
      context_.print("This would move {} off broker {}, {}and forget it.",
                     counted(std::ssize(moves), "replica"), broker_, up ? "stop it " : "");
      return finish(DecommissionState::planned);
    }
    if (moves.empty()) {
      REGENT_TRY(retire_broker(backend(), snapshot.metadata, broker_, retirement_wait));
      context_.print("Broker {} holds no replicas, and is {}forgotten.", broker_,
                     up ? "stopped and " : "");
      return finish(DecommissionState::done);
    }
    REGENT_ASSIGN(job, start_evacuation(backend(), evacuation, throttle));
    report_.state = DecommissionState::moving;
    report_.job_id = job ? job : snapshot.metadata.partition(moves.front().name())->last_job;
    context_.print("Job {} is moving {} off broker {}.", *report_.job_id,
                   counted(std::ssize(moves), "replica"), broker_);
    if (context_.args().has("--wait")) return wait_for(moves);
    context_.note("Broker {} is not forgotten yet: run this again with --wait to finish.", broker_);
    return finish(DecommissionState::moving);
  }

  void show(const Evacuation& evacuation, const std::vector<Assignment>& moves) {
    report_.moves = moves;
    report_.summary = evacuation.plan.summary;
    if (moves.size() > evacuation.under_way.size()) show_plan_summary(context_, report_.summary);
    context_.warn(evacuation.plan.warnings);
  }

  Result<ExitCode> wait_for(const std::vector<Assignment>& moves) {
    REGENT_ASSIGN(progress, wait_showing_progress(context_, moves));
    if (progress.state == MoveState::running || progress.state == MoveState::blocked) {
      return fail(ErrorCode::timed_out,
                  "the moves off broker {} have not finished; they go on, so run this again",
                  broker_);
    }
    // Planning again at once would undo what another administrator has just decided.
    REGENT_ASSIGN(after, current_snapshot(backend()));
    for (const Assignment& move : moves) {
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
          "--wait it only starts the moves; running it again carries on from wherever they are.",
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
