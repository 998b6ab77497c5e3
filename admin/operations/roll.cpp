#include "admin/operations/roll.h"

#include <algorithm>

#include "admin/diagnose/wording.h"
#include "admin/operations/ask_patiently.h"
#include "admin/operations/roll_order.h"
#include "admin/operations/shutdown.h"
#include "cluster/base/text.h"
#include "cluster/controller/impact.h"

namespace regent {

Roll::Roll(RollOptions options, RollState state, Snapshot snapshot)
    : options_(std::move(options)), state_(std::move(state)), snapshot_(std::move(snapshot)) {
  if (options_.skip_down) {
    skipped_ = without(absent_brokers(snapshot_.metadata), state_.restarting_brokers());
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
  const BrokerList absent = absent_brokers(metadata);
  const BrokerList left_down = among(absent, state_.restarting_brokers());
  const BrokerList unexplained = without(without(absent, left_down), skipped_);
  // A broker that this roll left down is brought back whatever else is wrong.
  if (!unexplained.empty() && left_down.empty()) {
    return fail(ErrorCode::broker_down,
                "{0} {1} down. Start or decommission {2} first, or leave {2} out with --skip-down",
                name_brokers(unexplained), agreeing(unexplained, "is", "are"),
                agreeing(unexplained, "it", "them"));
  }
  for (const BrokerList& step : steps()) {
    for (const BrokerId id : step) REGENT_TRY(options_.command_for(*metadata.broker(id)));
    if (options_.force || !left_down.empty()) continue;
    const Impact impact = impact_of_losing(metadata, step);
    if (!impact.safe() && !impact.waiting_helps()) return refuse(step, impact);
  }
  return {};
}

Error Roll::refuse(const BrokerList& step, const Impact& impact) {
  refusal_ = report_impact(snapshot_.metadata, step, impact);
  return fail(ErrorCode::unsafe, "{}; --force accepts that", summarise_harm(step, impact));
}

Status Roll::run(Backend& backend, const RollStateFile& file) {
  backend_ = &backend;
  file_ = &file;
  REGENT_TRY(check_ahead());
  REGENT_TRY(resume());
  while (true) {
    REGENT_TRY(settle());
    const std::vector<BrokerList> ahead = steps();
    if (ahead.empty()) return file.save({});
    REGENT_TRY(take_step(ahead.front()));
  }
}

Status Roll::resume() {
  if (state_.restarting.empty()) return {};
  REGENT_TRY(waits().earlier_commands_end(state_.restarting));
  REGENT_ASSIGN(snapshot, waits().chance_to_return(state_.restarting_brokers()));
  snapshot_ = std::move(snapshot);
  // A broker that its command never touched goes through the check again, like any other.
  std::erase_if(state_.restarting, [&](const BegunRestart& restart) {
    const BrokerRecord* now = snapshot_.metadata.broker(restart.broker);
    return now == nullptr || (now->liveness == Liveness::live &&
                              !has_restarted(*now, restart.incarnation, restart.run));
  });
  if (state_.restarting.empty()) return file_->save(state_);
  const BrokerList left_down =
      among(state_.restarting_brokers(), absent_brokers(snapshot_.metadata));
  if (!left_down.empty()) {
    options_.waits.say(fmt::format("Starting {}, left down earlier", name_brokers(left_down)));
    REGENT_TRY(restart(left_down));
  }
  return finish_restarts();
}

Status Roll::take_step(const BrokerList& step) {
  REGENT_ASSIGN(impact, waits().verdict_is_final(step));
  if (!impact.safe()) {
    if (!options_.force) return refuse(step, impact);
    options_.waits.say(fmt::format("Warning: {}", summarise_harm(step, impact)));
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
  std::map<BrokerId, std::unique_ptr<RestartProcess>> commands;
  RollState begun = state_;
  for (const BrokerId id : brokers) {
    const BrokerRecord& broker = *snapshot_.metadata.broker(id);
    REGENT_ASSIGN(command, options_.command_for(broker));
    REGENT_ASSIGN(process, RestartProcess::prepare(command, broker));
    std::erase_if(begun.restarting, [&](const BegunRestart& old) { return old.broker == id; });
    begun.restarting.push_back({id, broker.incarnation, broker.run, process->mark()});
    commands[id] = std::move(process);
  }
  REGENT_TRY(file_->save(begun));
  state_ = std::move(begun);
  for (const auto& entry : commands) entry.second->release();
  return waits().commands_end(commands);
}

Status Roll::finish_restarts() {
  REGENT_TRY(waits().brokers_return(state_.restarting));
  REGENT_TRY(settle());
  const BrokerList brokers = state_.restarting_brokers();
  REGENT_ASSIGN(elections, ask_patiently(*backend_, ElectLeaders{}));
  const auto restored =
      std::ranges::count(elections.partitions, ElectionResult::elected, &ElectionOutcome::result);
  state_.done = united(std::move(state_.done), brokers);
  state_.restarting.clear();
  REGENT_TRY(file_->save(state_));
  options_.waits.say(fmt::format("  {} back and in sync; {} restored", name_brokers(brokers),
                                 counted(restored, "preferred leader")));
  return {};
}

Status Roll::settle() {
  REGENT_ASSIGN(snapshot, waits().cluster_settles(skipped_));
  snapshot_ = std::move(snapshot);
  return {};
}

}  // namespace regent
