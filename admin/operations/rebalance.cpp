#include "admin/operations/rebalance.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "admin/backend/polling.h"
#include "admin/operations/elections.h"
#include "admin/operations/pacer.h"
#include "admin/operations/reassignment.h"
#include "admin/operations/state_file.h"
#include "admin/plan/log_dir_moves.h"
#include "admin/rules/draining.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/json.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t rebalance_state_version = 1;
constexpr Duration default_calm_wait = 10min;
/// Reordering copies nothing, so it takes this long only if something is wrong.
constexpr Duration reordering_wait = 5min;

/// One partition's change, as the state file has it.
struct RecordedMove {
  std::string topic;
  PartitionIndex partition = 0;
  BrokerList from;
  BrokerList to;
  TopicPartition name() const { return {topic, partition}; }
  REGENT_FIELDS(topic, partition, from, to)
};

/// A balance that is planned around a fault would be wrong once the fault is mended.
Status check_needs_no_repair(const Snapshot& snapshot) {
  const Metadata& metadata = snapshot.metadata;
  REGENT_TRY(rules_of(snapshot)->require_understood());
  for (const Withheld part :
       {Withheld::reassignments, Withheld::topic_configs, Withheld::log_dirs}) {
    REGENT_TRY(require_known(snapshot, part));
  }
  const auto refusal = [](std::string_view fault) {
    return fail(ErrorCode::unsafe,
                "{}. Mend that before rebalancing; regent doctor shows the ways out", fault);
  };
  if (snapshot.stale) return refusal("no controller is answering");
  const BrokerList live = metadata.live_brokers();
  BrokerList absent = snapshot.unreachable;
  std::vector<TopicPartition> offline;
  metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        absent = united(std::move(absent), without(state.replicas, live));
        if (!state.leader) offline.push_back({topic.name, index});
      });
  if (!absent.empty()) {
    return refusal(
        fmt::format("{} {} down or silent", name_brokers(absent), agreeing(absent, "is", "are")));
  }
  if (!offline.empty()) {
    return refusal(fmt::format("{} {} no leader", printable(list_partitions(offline)),
                               agreeing(offline, "has", "have")));
  }
  for (const BrokerId id : live) {
    if (failed_log_dirs_of(snapshot, id).empty()) continue;
    return refusal(fmt::format("broker {} has a failed log directory", id));
  }
  const BrokerList drained = among(drained_brokers(metadata), live);
  if (drained.empty() || !drains_by_reordering(snapshot)) return {};
  return fail(ErrorCode::unsafe,
              "broker {0} is drained, and a rebalance would change the order that undraining puts "
              "back. First run: regent undrain --broker {0}",
              drained.front());
}

/// The partitions that are moving, other than by `own`.
std::vector<TopicPartition> moves_of_others(const Snapshot& snapshot,
                                            const std::vector<Assignment>& own) {
  std::set<TopicPartition> ours;
  for (const Assignment& line : own) ours.insert(line.name());
  std::vector<TopicPartition> others;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (state.reassignment && !ours.contains({topic.name, index})) {
          others.push_back({topic.name, index});
        }
      });
  return others;
}

/// Fails if the cluster is busy with something that will pass by itself.
Status check_is_calm(const Snapshot& snapshot, const std::vector<Assignment>& own) {
  if (const auto moving = moves_of_others(snapshot, own); !moving.empty()) {
    return fail(ErrorCode::reassignment_in_progress, "{} {} being moved already",
                printable(list_partitions(moving)), agreeing(moving, "is", "are"));
  }
  std::vector<TopicPartition> behind;
  snapshot.metadata.for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        // An earlier run's throttle may be what holds a moving partition's replica back.
        if (state.reassignment) return;
        const auto lags = [&](BrokerId id) { return is_out_of_sync(state, id); };
        if (std::ranges::any_of(state.replicas, lags)) behind.push_back({topic.name, index});
      });
  if (behind.empty()) return {};
  return fail(ErrorCode::unsafe, "{} {} under-replicated", printable(list_partitions(behind)),
              agreeing(behind, "is", "are"));
}

/// The plan fits the disks in any order, but they may have filled since it was made.
Status check_copies_fit(const Snapshot& snapshot, const std::vector<Assignment>& copies) {
  for (const BrokerChange& broker : summarise(snapshot, copies, std::nullopt).brokers) {
    const auto status = snapshot.statuses.find(broker.id);
    if (status == snapshot.statuses.end() || broker.bytes_in == 0) continue;
    // A broker chooses a copy's directory without regard to space, so any open one may get them
    // all.
    for (const DirectoryUsage& usage : status->second.directories) {
      if (usage.total_bytes <= 0 || broker.bytes_in <= room_for_copies(usage) ||
          is_log_dir_cordoned(*snapshot.metadata.broker(broker.id), usage.path)) {
        continue;
      }
      return fail(ErrorCode::unsafe,
                  "broker {} is to receive {}, and {} now has room for only {}; run this again for "
                  "a new plan",
                  broker.id, format_bytes(broker.bytes_in), printable(usage.path),
                  format_bytes(room_for_copies(usage)));
    }
  }
  return {};
}

class Rebalance {
 public:
  Rebalance(Backend& backend, const RebalanceOptions& options, const RebalanceEvents& events,
            RebalanceReport& report)
      : backend_(backend),
        options_(options),
        events_(events),
        report_(report),
        heading_{"rebalance", rebalance_state_version, backend.identity().cluster_id} {}

  Status run() {
    REGENT_TRY(open_state());
    if (options_.runs) {
      // A pause that an earlier run left could keep the cluster from ever settling.
      REGENT_TRY(release_earlier_throttles());
      REGENT_TRY(wait_until_calm());
    }
    REGENT_ASSIGN(measured, current_snapshot(backend_, {.rates_over = options_.window}));
    report_.under_way = own_moves(measured);
    REGENT_TRY(plan_rebalance(measured, options_, report_));
    REGENT_TRY(events_.planned());
    if (!options_.runs) return {};
    if (report_.state == RebalanceState::balanced) {
      REGENT_TRY(release_earlier_throttles());
      return file_->remove();
    }
    report_.state = RebalanceState::refused;
    REGENT_TRY(prepare());
    report_.state = RebalanceState::running;
    events_.began();
    Status outcome = carry_out(measured);
    // The files of a rebalance that was refused would pass for those of one that was cut short.
    if (!outcome && outcome.error().code == ErrorCode::not_authorized && has_moved_nothing()) {
      REGENT_TRY(put_files_back());
      if (!has_elected_) report_.state = RebalanceState::refused;
    }
    return outcome;
  }

 private:
  Status carry_out(const Snapshot& measured) {
    REGENT_TRY(release_earlier_throttles());
    REGENT_TRY(reorder());
    REGENT_ASSIGN(ended, copy(measured));
    if (!ended) return {};
    REGENT_TRY(confirm_leaders(measured));
    REGENT_TRY(file_->remove());
    report_.state = RebalanceState::done;
    return {};
  }

  /// False if the cluster cannot say.
  bool has_moved_nothing() {
    const Result<Snapshot> now = backend_.snapshot({.brief = true});
    if (!now || now->stale || now->withheld.contains(Withheld::reassignments)) return false;
    return std::ranges::none_of(report_.plan->changes(), [&](const Assignment& line) {
      const PartitionState* state = now->metadata.partition(line.name());
      return state == nullptr || eventual_replicas(*state) == line.replicas;
    });
  }

  Status put_files_back() {
    if (!report_.rollback_file) return {};
    const std::string path = *std::exchange(report_.rollback_file, std::nullopt);
    std::error_code ignored;
    if (earlier_rollback_) REGENT_TRY(save_file(path, *earlier_rollback_));
    if (is_rollback_new_) std::filesystem::remove(path, ignored);
    return earlier_.empty() ? file_->remove() : save_state(earlier_);
  }

  Status open_state() {
    const auto path = state_file_path(options_.state_file, heading_.workflow, heading_.cluster_id);
    if (!path) return options_.runs ? Status(path.error()) : Status();
    if (options_.runs) {
      REGENT_ASSIGN(file, StateFile::lock(*path, heading_.workflow));
      file_ = std::move(file);
    }
    return heading_.read(*path,
                         [&](const Json& json) { return read_json_key(json, "moves", earlier_); });
  }

  std::vector<Assignment> own_moves(const Snapshot& snapshot) const {
    std::vector<Assignment> own;
    for (const RecordedMove& move : earlier_) {
      const PartitionState* state = snapshot.metadata.partition(move.name());
      if (state != nullptr && state->reassignment && state->reassignment->target == move.to) {
        own.push_back({move.topic, move.partition, move.to});
      }
    }
    return own;
  }

  Status wait_until_calm() {
    Status calm;
    const Polling polling{.timeout = options_.timeout.value_or(default_calm_wait),
                          .waiting_for = "the cluster to settle",
                          .interval = 2 * backend_.polling_interval()};
    const auto settled =
        wait_for_snapshot(backend_, {.brief = true, .probe_brokers = true}, polling,
                          [&](const Snapshot& snapshot) -> Result<bool> {
                            REGENT_TRY(check_needs_no_repair(snapshot));
                            const std::vector<Assignment> own = own_moves(snapshot);
                            const bool was_calm = calm.ok();
                            calm = check_is_calm(snapshot, own);
                            if (calm) return true;
                            if (!options_.waits) {
                              return Error{calm.error().code,
                                           calm.error().message + "; --wait waits for that to end"};
                            }
                            if (was_calm) events_.waiting(calm.error().message);
                            for (TopicPartition& name : moves_of_others(snapshot, own))
                              awaited_.insert(std::move(name));
                            return false;
                          });
    if (settled) return {};
    if (calm || settled.error().code != ErrorCode::timed_out) return settled.error();
    return fail(ErrorCode::timed_out, "{} still, so nothing was changed; run this again to wait on",
                calm.error().message);
  }

  /// Kafka keeps the throttles of moves that ended while no command was following them.
  Status release_earlier_throttles() {
    for (const RecordedMove& move : earlier_) awaited_.insert(move.name());
    if (awaited_.empty()) return {};
    return poll_until(backend_.clock(), {.waiting_for = "a controller"}, [&]() -> Result<bool> {
      REGENT_TRY(backend_.release_throttles({awaited_.begin(), awaited_.end()}));
      return true;
    });
  }

  /// Checks that the plan still holds, as time has passed, and writes what undoes and resumes it.
  Status prepare() {
    REGENT_ASSIGN(now, current_snapshot(backend_, {.statuses = true, .brief = true}));
    REGENT_TRY(check_needs_no_repair(now));
    REGENT_TRY(check_is_calm(now, report_.under_way));
    const Plan& made = *report_.plan;
    std::map<TopicPartition, RecordedMove> moves = unfinished_earlier_moves(now);
    for (std::size_t at = 0; at < made.proposed.size(); ++at) {
      const Assignment& line = made.proposed[at];
      const BrokerList& from = made.current[at].replicas;
      if (line.replicas == from) continue;
      const PartitionState* state = now.metadata.partition(line.name());
      if (state == nullptr || eventual_replicas(*state) != from) {
        return fail(ErrorCode::unsafe, "{} has changed since the plan was made; run this again",
                    printable(to_string(line.name())));
      }
      moves.try_emplace(line.name(), RecordedMove{line.topic, line.partition, from})
          .first->second.to = line.replicas;
      (std::ranges::is_permutation(from, line.replicas) ? reorderings_ : copies_).push_back(line);
    }
    REGENT_TRY(check_copies_fit(now, copies_));
    if (const std::vector<Assignment> changes = made.changes(); !changes.empty()) {
      StartReassignment trial = request_for(changes);
      trial.dry_run = true;
      REGENT_TRY(ask_with_retry(backend_, trial));
    }
    return moves.empty() ? Status() : save(moves);
  }

  /// What an interrupted run has changed, so that one rollback plan undoes both runs.
  std::map<TopicPartition, RecordedMove> unfinished_earlier_moves(const Snapshot& now) const {
    std::map<TopicPartition, RecordedMove> begun;
    bool is_unfinished = false;
    for (const RecordedMove& move : earlier_) {
      const PartitionState* state = now.metadata.partition(move.name());
      if (state == nullptr) continue;
      is_unfinished = is_unfinished || state->reassignment || state->replicas != move.to;
      if (eventual_replicas(*state) != move.from) begun[move.name()] = move;
    }
    // Without jobs, only a run that was cut short leaves its state file.
    if (!is_unfinished && backend_.can(Capability::jobs)) begun.clear();
    return begun;
  }

  Status save(const std::map<TopicPartition, RecordedMove>& moves) {
    const auto path = options_.rollback_file
                          ? options_.rollback_file
                          : user_state_path("rebalance-rollback", heading_.cluster_id);
    if (!path) {
      return fail(ErrorCode::invalid_usage, "HOME is not set, so name a file with --save-rollback");
    }
    std::error_code ignored;
    if (!options_.rollback_file) {
      std::filesystem::create_directories(std::filesystem::path(*path).parent_path(), ignored);
    }
    std::vector<Assignment> rollback;
    std::vector<RecordedMove> recorded;
    for (const auto& [name, move] : moves) {
      rollback.push_back({name.topic, name.partition, move.from});
      recorded.push_back(move);
    }
    is_rollback_new_ = !std::filesystem::exists(std::filesystem::symlink_status(*path, ignored));
    if (std::filesystem::is_regular_file(*path, ignored)) {
      if (Result<std::string> text = read_saved_text(*path)) earlier_rollback_ = *std::move(text);
    }
    if (const Status saved = save_file(*path, plan_to_json(rollback) + '\n'); !saved) {
      return fail(saved.error().code, "{}. Without its rollback plan the rebalance was not started",
                  saved.error().message);
    }
    report_.rollback_file = path;
    return save_state(recorded);
  }

  Status save_state(const std::vector<RecordedMove>& moves) const {
    return file_->save(heading_.above({{"moves", as_json(moves)}}));
  }

  StartReassignment request_for(std::vector<Assignment> lines) const {
    return {.partitions = std::move(lines),
            .max_concurrent = options_.max_concurrent,
            .additional = !report_.under_way.empty()};
  }

  Status check_ended(const Progress& progress) const {
    if (progress.state == MoveState::done) return {};
    std::vector<TopicPartition> astray;
    for (const MoveProgress& move : progress.partitions) {
      if (move.state == MoveState::mismatch) astray.push_back({move.topic, move.partition});
    }
    if (astray.empty()) {
      return fail(ErrorCode::timed_out, "the moves have not finished; {}, so run this again",
                  backend_.can(Capability::jobs)
                      ? "they go on"
                      : "only those begun go on, and keep their throttle");
    }
    return fail(ErrorCode::unsafe,
                "someone has cancelled, reassigned or deleted {} meanwhile, so the rebalance stops",
                printable(list_partitions(astray)));
  }

  /// Leaders go first: that copies nothing, and relieves the hottest brokers before they are read.
  Status reorder() {
    if (!reorderings_.empty()) {
      const StartReassignment request = request_for(reorderings_);
      REGENT_TRY(start_reassignment(backend_, request, std::nullopt, /*followed=*/true));
      REGENT_ASSIGN(progress, see_reassignment_through(backend_, request, reordering_wait,
                                                       [](const Progress&) {}));
      REGENT_TRY(check_ended(progress));
    }
    if (!report_.elections.empty()) {
      REGENT_TRY(ask_with_retry(backend_, ElectLeaders{.partitions = report_.elections}));
      has_elected_ = true;
    }
    const auto changed = std::ssize(reorderings_) + std::ssize(report_.elections);
    if (changed > 0) events_.reordered(changed);
    return {};
  }

  /// Gives false if the copies were left for the cluster to finish.
  Result<bool> copy(const Snapshot& measured) {
    StartReassignment request = request_for(copies_);
    request.throttle = options_.goal.throttle;
    if (!copies_.empty()) {
      REGENT_ASSIGN(started,
                    start_reassignment(backend_, request, std::nullopt, /*followed=*/true));
      report_.job_id = started.job_id;
    }
    const bool has_jobs = backend_.can(Capability::jobs);
    const std::vector<Assignment>& earlier = report_.under_way;
    if (has_jobs && !earlier.empty() && request.throttle && !options_.auto_throttle) {
      REGENT_TRY(backend_.throttle_moves(earlier, *request.throttle));
    }
    request.partitions.insert(request.partitions.begin(), earlier.begin(), earlier.end());
    if (request.partitions.empty()) return true;
    events_.copying(std::ssize(request.partitions));
    if (has_jobs && !options_.waits && !options_.auto_throttle) return false;

    Pacer pacer(measured, [this](const ThrottleChange& change) {
      report_.throttle_changes.push_back(change);
      events_.throttled(change);
    });
    REGENT_ASSIGN(progress,
                  see_reassignment_through(backend_, request, options_.timeout, events_.progressed,
                                           options_.auto_throttle ? &pacer : nullptr));
    REGENT_TRY(check_ended(progress));
    return true;
  }

  /// The traffic is where the plan put it only once the preferred replicas lead.
  Status confirm_leaders(const Snapshot& measured) {
    std::vector<TopicPartition> names = report_.elections;
    for (const auto* lines : {&reorderings_, &copies_, &report_.under_way}) {
      for (const Assignment& line : *lines) {
        if (!measured.metadata.broker(line.replicas.front())->drained) names.push_back(line.name());
      }
    }
    if (names.empty()) return {};
    REGENT_ASSIGN(elections, elect_preferred_soon(backend_, names));
    std::vector<TopicPartition> unelected;
    for (const ElectionOutcome& outcome : elections.partitions) {
      if (outcome.result == ElectionResult::preferred_unavailable) {
        unelected.push_back({outcome.topic, outcome.partition});
      }
    }
    if (unelected.empty()) return {};
    return fail(
        ErrorCode::timed_out,
        "the copies are made, but the planned leader of {} is down or out of sync; run this "
        "again when it is back",
        printable(list_partitions(unelected)));
  }

  Backend& backend_;
  const RebalanceOptions& options_;
  const RebalanceEvents& events_;
  RebalanceReport& report_;
  StateHeading heading_;
  std::unique_ptr<StateFile> file_;
  std::vector<RecordedMove> earlier_;
  std::set<TopicPartition> awaited_;  ///< Whose moves this run has waited for.
  std::vector<Assignment> reorderings_;
  std::vector<Assignment> copies_;
  std::optional<std::string> earlier_rollback_;  ///< What this run's rollback plan has replaced.
  bool is_rollback_new_ = false;
  bool has_elected_ = false;
};

}  // namespace

Status plan_rebalance(const Snapshot& snapshot, const RebalanceOptions& options,
                      RebalanceReport& report) {
  REGENT_TRY(check_needs_no_repair(snapshot));
  REGENT_ASSIGN(made, plan(snapshot, {.brokers = snapshot.metadata.live_brokers(),
                                      .balance = Balance::load,
                                      .throttle = options.goal.throttle,
                                      .band = options.goal.band,
                                      .max_bytes = options.goal.max_bytes}));
  if (const Status calm = check_is_calm(snapshot, report.under_way); !calm) {
    made.warnings.push_back(calm.error().message + "; a rebalance has to wait for that to end");
  }
  std::set<TopicPartition> changed;
  for (const Assignment& line : made.changes()) changed.insert(line.name());
  // The plan counts each partition's traffic on its preferred leader, so that one must lead.
  REGENT_ASSIGN(elections, rules_of(snapshot)->foresee(ElectLeaders{}));
  for (const ElectionOutcome& outcome : elections.partitions) {
    const TopicPartition name{outcome.topic, outcome.partition};
    if (outcome.result == ElectionResult::elected && !changed.contains(name) &&
        !snapshot.metadata.partition(name)->reassignment) {
      report.elections.push_back(name);
    }
  }
  const bool is_idle = changed.empty() && report.elections.empty() && report.under_way.empty();
  report.state = is_idle ? RebalanceState::balanced : RebalanceState::planned;
  report.plan = std::move(made);
  return {};
}

Status rebalance(Backend& backend, const RebalanceOptions& options, const RebalanceEvents& events,
                 RebalanceReport& report) {
  return Rebalance(backend, options, events, report).run();
}

}  // namespace regent
