#include "admin/operations/roll_waits.h"

#include "admin/diagnose/wording.h"
#include "admin/operations/polling.h"
#include "admin/operations/roll_order.h"
#include "admin/operations/shutdown.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr Duration first_wait_report = 2s;
constexpr Duration wait_report_interval = 10s;
/// Long enough for a broker that was wrongly suspected, or is just starting, to register.
constexpr Duration absence_grace = 5s;
/// A command may return before its work begins, as `systemctl --no-block` does.
constexpr Duration restart_onset_grace = 30s;

Duration time_since(Instant start) {
  return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start);
}

}  // namespace

Status RollWaits::wait(const std::function<Awaited(Duration)>& check) const {
  const Instant start = std::chrono::steady_clock::now();
  Duration next_report = first_wait_report;
  Status outcome;
  REGENT_TRY(poll_until({.interval = backend_.is_kafka() ? 500ms : 100ms}, [&]() -> Result<bool> {
    if (options_.interrupted()) return fail(ErrorCode::failed, "the roll was interrupted");
    const Duration waited = time_since(start);
    const Awaited awaited = check(waited);
    if (!awaited && !is_transient(awaited.error().code)) return awaited.error();
    if (awaited && !*awaited) return true;
    const std::string what =
        awaited ? **awaited : fmt::format("the cluster to answer ({})", awaited.error().message);
    if (waited >= options_.timeout) {
      outcome = fail(ErrorCode::timed_out, "timed out after {} waiting for {}",
                     format_duration(options_.timeout), what);
      return true;
    }
    if (waited >= next_report) {
      options_.say(fmt::format("  waiting for {}", what));
      next_report = waited + wait_report_interval;
    }
    return false;
  }));
  return outcome;
}

Result<Snapshot> RollWaits::fresh_snapshot() const {
  Result<Snapshot> snapshot = backend_.snapshot({.brief = true});
  if (snapshot && snapshot->stale) return fail(ErrorCode::no_controller, "it has no controller");
  return snapshot;
}

Status RollWaits::commands_end(
    const std::map<BrokerId, std::unique_ptr<RestartProcess>>& commands) const {
  REGENT_TRY(wait([&](Duration) -> Awaited {
    std::optional<std::string> awaited;
    for (const auto& [id, command] : commands) {
      const bool ended = command->poll([&, broker = id](std::string_view line) {
        options_.say(fmt::format("  {}| {}", broker, printable(line)));
      });
      if (!ended) {
        awaited = fmt::format("the restart command of broker {} (process {}) to end", id,
                              command->mark().pid);
      }
    }
    return awaited;
  }));
  for (const auto& [id, command] : commands) {
    if (const auto failure = command->failure()) {
      return fail(ErrorCode::failed, "the restart command of broker {} {}", id, *failure);
    }
  }
  return {};
}

Status RollWaits::earlier_commands_end(const std::vector<BegunRestart>& restarts) const {
  return wait([&](Duration) -> Awaited {
    for (const BegunRestart& restart : restarts) {
      if (!is_running(restart.command)) continue;
      return {fmt::format("the earlier restart command of broker {} (process {}) to end",
                          restart.broker, restart.command.pid)};
    }
    return {std::nullopt};
  });
}

Result<Snapshot> RollWaits::chance_to_return(const BrokerList& brokers) const {
  Snapshot latest;
  REGENT_TRY(wait([&](Duration waited) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    latest = std::move(snapshot);
    const BrokerList absent =
        without(brokers, without(latest.metadata.live_brokers(), absent_brokers(latest)));
    if (absent.empty() || waited >= std::min(absence_grace, options_.timeout))
      return {std::nullopt};
    return {fmt::format("{}, which may be starting", name_brokers(absent))};
  }));
  return latest;
}

Status RollWaits::old_runs_end(const std::function<BrokerList()>& still_running) const {
  return wait([&](Duration) -> Awaited {
    const BrokerList running = still_running();
    if (running.empty()) return {std::nullopt};
    return {fmt::format("{} to stop; the restart command has ended, and must stop and start it",
                        name_brokers(running))};
  });
}

Status RollWaits::brokers_return(const std::vector<BegunRestart>& restarts) const {
  return wait([&](Duration waited) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    for (const BegunRestart& restart : restarts) {
      const BrokerRecord* now = snapshot.metadata.broker(restart.broker);
      if (snapshot.is_kafka()) {
        // The old process has ended, so whatever answers is the new one.
        if (now != nullptr && !contains(absent_brokers(snapshot), now->id)) continue;
        return {fmt::format("broker {} to come back", restart.broker)};
      }
      if (now == nullptr || has_restarted(*now, restart.incarnation, restart.run)) continue;
      if (now->liveness != Liveness::live) return {fmt::format("broker {} to come back", now->id)};
      if (waited < std::min(restart_onset_grace, options_.timeout)) {
        return {fmt::format("broker {} to restart", now->id)};
      }
      return fail(ErrorCode::failed,
                  "the restart command succeeded, but broker {} was never restarted; the command "
                  "must stop it and start it again",
                  now->id);
    }
    return {std::nullopt};
  });
}

Result<Snapshot> RollWaits::cluster_settles(const BrokerList& excused) const {
  Snapshot latest;
  std::optional<Duration> absent_since;
  REGENT_TRY(wait([&](Duration waited) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    latest = std::move(snapshot);
    const BrokerList absent = without(absent_brokers(latest), excused);
    if (!absent.empty()) {
      if (!absent_since) absent_since = waited;
      if (waited - *absent_since < absence_grace) {
        return {fmt::format("{} to come back", name_brokers(absent))};
      }
      return fail(ErrorCode::broker_down, "{} went down during the roll; `regent doctor` says how",
                  name_brokers(absent));
    }
    absent_since.reset();
    const Lagging lagging = lagging_replicas(latest.metadata);
    if (lagging.replicas == 0) return {std::nullopt};
    return {fmt::format("{} on {} to catch up", counted(lagging.replicas, "replica"),
                        name_brokers(lagging.brokers))};
  }));
  return latest;
}

Result<Impact> RollWaits::verdict_is_final(const BrokerList& brokers) const {
  Impact latest;
  REGENT_TRY(wait([&](Duration) -> Awaited {
    REGENT_ASSIGN(impact, check_stop(backend_, brokers));
    latest = std::move(impact);
    if (!latest.waiting_helps()) return {std::nullopt};
    return {fmt::format("replicas to catch up, as {}", summarise_harm(brokers, latest))};
  }));
  return latest;
}

}  // namespace regent
