#include "admin/operations/roll.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/operations/roll_order.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Error refusal_for(const std::vector<std::string>& harms) {
  return fail(ErrorCode::unsafe, "{}; --force accepts that", join(harms, "; "));
}

}  // namespace

Roll::Roll(RollOptions options, RollState state, Snapshot snapshot)
    : options_(std::move(options)), state_(std::move(state)), snapshot_(std::move(snapshot)) {
  recall_restarting_brokers();
  if (options_.skip_down) {
    skipped_ = without(absent_brokers(snapshot_), state_.restarting_brokers());
  }
}

/// Restores brokers and addresses from the saved state, since Kafka may omit a broker that is down.
void Roll::recall_restarting_brokers() {
  if (rules_of(snapshot_)->behaviour().remembers_down_brokers) return;
  for (const BegunRestart& restart : state_.restarting) {
    const BrokerRecord unlisted{.id = restart.broker, .liveness = Liveness::down};
    BrokerRecord& broker =
        snapshot_.metadata.brokers.emplace(restart.broker, unlisted).first->second;
    if (broker.endpoint.port == 0) broker.endpoint = restart.endpoint;
  }
}

std::vector<BrokerList> Roll::steps() const {
  BrokerList known;
  for (const auto& entry : snapshot_.metadata.brokers) known.push_back(entry.first);
  const BrokerList begun = among(state_.restarting_brokers(), known);
  const BrokerList untouched = without(known, united(united(state_.done, skipped_), begun));
  std::vector<BrokerList> steps = roll_steps(snapshot_, untouched, options_.by_rack);
  if (!begun.empty()) steps.insert(steps.begin(), begun);
  return steps;
}

Status Roll::check_ahead() {
  const Metadata& metadata = snapshot_.metadata;
  REGENT_TRY(rules_of(snapshot_)->require_understood());
  REGENT_TRY(require_known(snapshot_, Withheld::topic_configs));
  const BrokerList absent = absent_brokers(snapshot_);
  const BrokerList left_down = among(absent, state_.restarting_brokers());
  const BrokerList unexplained = without(without(absent, left_down), skipped_);
  // A broker that this roll left down is brought back whatever else is wrong.
  if (!unexplained.empty() && left_down.empty()) {
    return fail(ErrorCode::broker_down,
                "{0} {1} down. Start or decommission {2} first, or leave {2} out with --skip-down",
                name_brokers(unexplained), agreeing(unexplained, "is", "are"),
                agreeing(unexplained, "it", "them"));
  }
  const bool checks = !options_.force && left_down.empty();
  if (checks) REGENT_TRY(check_no_failed_log_dir(snapshot_));
  std::vector<std::string> harms;
  for (const BrokerList& step : steps()) {
    for (const BrokerId id : step) REGENT_TRY(options_.command_for(*metadata.broker(id)));
    if (!checks) continue;
    const LossVerdict verdict = foresee_loss(snapshot_, step);
    if (verdict.doubts.empty() && (verdict.safe() || verdict.impact.waiting_helps())) continue;
    harms.push_back(note_refusal(step, verdict));
    // Only doubts remain, and they would repeat for every step, so report them once.
    if (verdict.impact.safe()) break;
  }
  return harms.empty() ? Status() : refusal_for(harms);
}

std::string Roll::note_refusal(const BrokerList& step, const LossVerdict& verdict) {
  refusals_.push_back(report_impact(snapshot_.metadata, step, verdict));
  return summarise_harm(step, verdict);
}

Status Roll::run(Backend& backend, const StateFile& file) {
  backend_ = &backend;
  file_ = &file;
  REGENT_TRY(check_ahead());
  REGENT_TRY(resume());
  while (true) {
    REGENT_TRY(settle());
    const std::vector<BrokerList> ahead = steps();
    if (ahead.empty()) return file.remove();
    REGENT_TRY(take_step(ahead.front()));
  }
}

Status Roll::resume() {
  if (state_.restarting.empty()) return {};
  REGENT_TRY(waits().earlier_commands_end(state_.restarting));
  REGENT_ASSIGN(snapshot, waits().wait_for_starting_brokers(state_.restarting_brokers()));
  snapshot_ = std::move(snapshot);
  recall_restarting_brokers();
  const BrokerList absent = absent_brokers(snapshot_);
  // A broker that its restart command never stopped must pass the shutdown check again.
  std::erase_if(state_.restarting, [&](const BegunRestart& restart) {
    const BrokerRecord* now = snapshot_.metadata.broker(restart.broker);
    return now == nullptr ||
           (!contains(absent, now->id) && !backend_->is_past(restart.old_run(), *now));
  });
  if (state_.restarting.empty()) return save_roll_state(*file_, state_);
  const BrokerList left_down = among(state_.restarting_brokers(), absent);
  if (!left_down.empty()) {
    options_.waits.say(fmt::format("Starting {}, left down earlier", name_brokers(left_down)));
    REGENT_TRY(restart(left_down));
  }
  return finish_restarts();
}

Status Roll::take_step(const BrokerList& step) {
  REGENT_ASSIGN(verdict, waits().verdict_is_final(step, options_.force));
  if (!verdict.safe()) {
    if (!options_.force) return refusal_for({note_refusal(step, verdict)});
    options_.waits.say(fmt::format("Warning: {}", summarise_harm(step, verdict)));
  }
  const std::size_t finished = state_.done.size();
  std::size_t total = finished;
  for (const BrokerList& ahead : steps()) total += ahead.size();
  const bool controller = snapshot_.controller && contains(step, *snapshot_.controller);
  options_.waits.say(fmt::format("[{}/{}] Restarting {}{}", finished + step.size(), total,
                                 name_brokers(step), controller ? " (the controller)" : ""));
  REGENT_TRY(restart(step));
  return finish_restarts();
}

Status Roll::restart(const BrokerList& brokers) {
  std::map<BrokerId, std::unique_ptr<RestartCommand>> commands;
  std::map<BrokerId, std::unique_ptr<RunWatch>> watches;
  RollState begun = state_;
  for (const BrokerId id : brokers) {
    const BrokerRecord& broker = *snapshot_.metadata.broker(id);
    REGENT_ASSIGN(command, options_.command_for(broker));
    const bool is_down = contains(absent_brokers(snapshot_), id);
    if (!is_down) {
      REGENT_ASSIGN(watch, backend_->watch_run(snapshot_, id));
      if (watch != nullptr) watches[id] = std::move(watch);
    }
    REGENT_ASSIGN(process, options_.prepare(command, broker));
    std::erase_if(begun.restarting, [&](const BegunRestart& old) { return old.broker == id; });
    begun.restarting.push_back(
        {id, broker.incarnation, broker.run, process->mark(), broker.endpoint, is_down});
    commands[id] = std::move(process);
  }
  REGENT_TRY(save_roll_state(*file_, begun));
  state_ = std::move(begun);
  for (const auto& entry : commands) entry.second->release();
  const auto still_running = [&] { return watch_old_runs(watches); };
  Status outcome = waits().commands_end(commands, still_running);
  if (!still_running().empty() && outcome) outcome = waits().old_runs_end(still_running);
  // Save even after a failure, so that a later run knows which brokers have been stopped.
  REGENT_TRY(save_roll_state(*file_, state_));
  return outcome;
}

/// Gives the watched brokers whose old runs are not yet proved to have ended.
BrokerList Roll::watch_old_runs(const std::map<BrokerId, std::unique_ptr<RunWatch>>& watches) {
  BrokerList running;
  for (BegunRestart& restart : state_.restarting) {
    const auto watch = watches.find(restart.broker);
    if (restart.old_run_ended || watch == watches.end()) continue;
    restart.old_run_ended = watch->second->has_ended();
    if (restart.old_run_ended) {
      // Save now in case the roll is killed. The caller saves again, and checks for errors.
      (void)save_roll_state(*file_, state_);
    } else {
      running.push_back(restart.broker);
    }
  }
  return running;
}

Status Roll::finish_restarts() {
  REGENT_TRY(waits().brokers_return(state_.restarting));
  REGENT_TRY(settle());
  const BrokerList brokers = state_.restarting_brokers();
  REGENT_ASSIGN(elections, ask_with_retry(*backend_, ElectLeaders{}));
  const auto restored =
      std::ranges::count(elections.partitions, ElectionResult::elected, &ElectionOutcome::result);
  state_.done = united(std::move(state_.done), brokers);
  state_.restarting.clear();
  REGENT_TRY(save_roll_state(*file_, state_));
  options_.waits.say(fmt::format("  {} back and in sync; {} restored", name_brokers(brokers),
                                 counted(restored, "preferred leader")));
  return {};
}

Status Roll::settle() {
  REGENT_ASSIGN(snapshot, waits().cluster_settles(skipped_, options_.force));
  snapshot_ = std::move(snapshot);
  return {};
}

}  // namespace regent
