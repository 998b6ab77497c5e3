#pragma once

#include "admin/backend/backend.h"
#include "admin/operations/roll_state.h"
#include "admin/rules/verdict.h"

namespace regent {

/// The waits of a roll. Each ends at the timeout or on an interruption, rides out having no broker
/// or controller, and says now and then what it is waiting for.
class RollWaits {
 public:
  struct Options {
    Duration timeout{};                 ///< For each wait.
    std::function<bool()> interrupted;  ///< Polled.
    Callback<std::string_view> say;     ///< One printable line of progress.
  };

  RollWaits(Backend& backend, Options options) : backend_(backend), options_(std::move(options)) {}

  /// Waits for every command to end, relaying their output and calling `watch` meanwhile. Fails if
  /// any command failed.
  Status commands_end(const std::map<BrokerId, std::unique_ptr<RestartCommand>>& commands,
                      const Task& watch) const;
  /// Waits for the commands that an earlier run left running to end.
  Status earlier_commands_end(const std::vector<BegunRestart>& restarts) const;
  /// Waits briefly for brokers that may already be starting. It is no error if they stay down.
  Result<Snapshot> wait_for_starting_brokers(const BrokerList& brokers) const;
  /// Waits until `still_running` returns no broker.
  Status old_runs_end(const std::function<BrokerList()>& still_running) const;
  /// Waits until each broker is live in a later run than the one recorded.
  Status brokers_return(const std::vector<BegunRestart>& restarts) const;
  /// Waits until every broker but `excused` is live and in all its ISRs. Fails if one stays down
  /// or, unless `forced`, has a failed log directory.
  Result<Snapshot> cluster_settles(const BrokerList& excused, bool forced) const;
  /// Makes the shutdown check until it passes or waiting cannot help. Unless `forced`, it also
  /// waits for doubts to clear.
  Result<LossVerdict> verdict_is_final(const BrokerList& brokers, bool forced) const;

 private:
  /// Gives what is still awaited, as in "broker 2 to come back", or nothing.
  using Awaited = Result<std::optional<std::string>>;
  Status wait(const std::function<Awaited(Duration waited)>& check,
              std::optional<Duration> interval = std::nullopt) const;
  Result<Snapshot> fresh_snapshot() const;

  Backend& backend_;
  Options options_;
};

}  // namespace regent
