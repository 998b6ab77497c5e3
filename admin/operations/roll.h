#pragma once

#include "admin/diagnose/impact_report.h"
#include "admin/operations/roll_waits.h"

namespace regent {

struct RollOptions {
  /// The shell command that stops and starts a broker.
  std::function<Result<std::string>(const BrokerRecord&)> command_for;
  std::function<Result<std::unique_ptr<RestartCommand>>(const std::string&, const BrokerRecord&)>
      prepare = RestartProcess::prepare;
  bool by_rack = false;
  bool force = false;      ///< Go on where the shutdown check fails.
  bool skip_down = false;  ///< Leave out brokers that are down, and not by this roll's doing.
  RollWaits::Options waits;
};

/// Restarts every broker, stopping at the first failure. Each step is on disk before it is taken.
class Roll {
 public:
  Roll(RollOptions options, RollState state, Snapshot snapshot);

  /// Refuses a roll that could not get through all its steps. It needs no cluster: a dry run.
  Status check_ahead();
  /// Removes the state file once every broker is done.
  Status run(Backend& backend, const RollStateFile& file);

  const BrokerList& done() const { return state_.done; }
  const BrokerList& skipped() const { return skipped_; }
  bool has_begun() const { return state_.has_begun(); }
  /// The steps still to take, a restart that was begun first.
  std::vector<BrokerList> steps() const;
  /// As last seen.
  const Snapshot& snapshot() const { return snapshot_; }
  /// After an `unsafe` from the shutdown check: what it found, for each step that it refused.
  const std::vector<ImpactReport>& refusals() const { return refusals_; }

 private:
  Status resume();
  Status take_step(const BrokerList& step);
  Status restart(const BrokerList& brokers);
  BrokerList watch_old_runs(const std::map<BrokerId, std::unique_ptr<RunWatch>>& watches);
  Status finish_restarts();
  void recall_restarting_brokers();
  Status settle();
  std::string note_refusal(const BrokerList& step, const LossVerdict& verdict);
  RollWaits waits() const { return {*backend_, options_.waits}; }

  RollOptions options_;
  RollState state_;
  Snapshot snapshot_;
  BrokerList skipped_;
  std::vector<ImpactReport> refusals_;
  // Set while it runs.
  Backend* backend_ = nullptr;
  const RollStateFile* file_ = nullptr;
};

}  // namespace regent
