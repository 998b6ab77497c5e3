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
  bool skip_down = false;  ///< Skip brokers that are down, unless this roll stopped them.
  RollWaits::Options waits;
};

/// Restarts every broker, stopping at the first failure. Each step is on disk before it is taken.
class Roll {
 public:
  Roll(RollOptions options, RollState state, Snapshot snapshot);

  /// Refuses a roll that could not finish all its steps. It uses only the snapshot.
  Status check_ahead();
  /// Runs the remaining steps, and removes the state file once every broker is done.
  Status run(Backend& backend, const StateFile& file);

  const BrokerList& done() const { return state_.done; }
  const BrokerList& skipped() const { return skipped_; }
  bool has_begun() const { return state_.has_begun(); }
  /// The remaining steps. An interrupted restart comes first.
  std::vector<BrokerList> steps() const;
  /// The latest snapshot that the roll has taken.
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
  // Set only during run().
  Backend* backend_ = nullptr;
  const StateFile* file_ = nullptr;
};

}  // namespace regent
