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

  /// Until every command has ended, passing on what they print, and calling `watch` meanwhile.
  /// Fails if one of them did.
  Status commands_end(const std::map<BrokerId, std::unique_ptr<RestartCommand>>& commands,
                      const Task& watch) const;
  /// Until the commands that an earlier run left behind have ended.
  Status earlier_commands_end(const std::vector<BegunRestart>& restarts) const;
  /// A short while for brokers that may be starting already. Not coming back is no failure.
  Result<Snapshot> chance_to_return(const BrokerList& brokers) const;
  /// Until `still_running` gives no broker.
  Status old_runs_end(const std::function<BrokerList()>& still_running) const;
  /// Until each broker is live in a later run than the one recorded.
  Status brokers_return(const std::vector<BegunRestart>& restarts) const;
  /// Until every broker but `excused` is live and in all its ISRs. Fails if one stays down,
  /// or unless `forced`, has a failed log directory.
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
