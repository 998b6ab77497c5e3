#include "admin/operations/roll_waits.h"

#include "admin/backend/polling.h"
#include "admin/operations/roll_order.h"
#include "admin/operations/shutdown.h"
#include "admin/rules/rules.h"
#include "admin/wording/wording.h"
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
/// A broker's port may be closed for only a second or two, which must not be missed.
constexpr Duration restart_watch_interval = 100ms;

}  // namespace

Status RollWaits::wait(const std::function<Awaited(Duration)>& check,
                       std::optional<Duration> interval) const {
  Clock& clock = backend_.clock();
  const Instant start = clock.now();
  Duration next_report = first_wait_report;
  Status outcome;
  REGENT_TRY(poll_until(
      clock, {.interval = interval.value_or(backend_.polling_interval())}, [&]() -> Result<bool> {
        if (options_.interrupted()) return fail(ErrorCode::failed, "the roll was interrupted");
        const Duration waited = clock.since(start);
        const Awaited awaited = check(waited);
        if (!awaited && !is_transient(awaited.error().code)) return awaited.error();
        if (awaited && !*awaited) return true;
        const std::string what =
            awaited ? **awaited
                    : fmt::format("the cluster to answer ({})", awaited.error().message);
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
  Result<Snapshot> snapshot = backend_.snapshot({.brief = true, .probe_brokers = true});
  if (snapshot && snapshot->stale) return fail(ErrorCode::no_controller, "it has no controller");
  return snapshot;
}

Status RollWaits::commands_end(const std::map<BrokerId, std::unique_ptr<RestartCommand>>& commands,
                               const Task& watch) const {
  const auto check = [&](Duration) -> Awaited {
    watch();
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
  };
  REGENT_TRY(wait(check, restart_watch_interval));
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

Result<Snapshot> RollWaits::wait_for_starting_brokers(const BrokerList& brokers) const {
  Snapshot latest;
  REGENT_TRY(wait([&](Duration waited) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    latest = std::move(snapshot);
    // A silent broker is not known to be down until the cluster marks it so.
    if (const BrokerList silent = among(brokers, latest.unreachable); !silent.empty()) {
      return {fmt::format("{} to answer, or to be seen as down", name_brokers(silent))};
    }
    const BrokerList absent =
        without(brokers, without(latest.metadata.live_brokers(), absent_brokers(latest)));
    if (absent.empty() || waited >= std::min(absence_grace, options_.timeout))
      return {std::nullopt};
    return {fmt::format("{}, which may be starting", name_brokers(absent))};
  }));
  return latest;
}

Status RollWaits::old_runs_end(const std::function<BrokerList()>& still_running) const {
  const auto check = [&](Duration) -> Awaited {
    const BrokerList running = still_running();
    if (running.empty()) return {std::nullopt};
    return {fmt::format("{} to stop; the restart command has ended, and must stop and start it",
                        name_brokers(running))};
  };
  return wait(check, restart_watch_interval);
}

Status RollWaits::brokers_return(const std::vector<BegunRestart>& restarts) const {
  return wait([&](Duration waited) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    for (const BegunRestart& restart : restarts) {
      const BrokerRecord* now = snapshot.metadata.broker(restart.broker);
      if (now == nullptr && rules_of(snapshot)->behaviour().remembers_down_brokers) continue;
      if (now == nullptr || contains(absent_brokers(snapshot), now->id)) {
        return {fmt::format("broker {} to come back", restart.broker)};
      }
      if (backend_.is_past(restart.old_run(), *now)) continue;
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

Result<Snapshot> RollWaits::cluster_settles(const BrokerList& excused, bool forced) const {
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
    const Status disks = forced ? Status() : check_no_failed_log_dir(latest);
    if (!disks) return disks.error();
    const Lagging lagging = lagging_replicas(latest);
    if (lagging.replicas == 0) return {std::nullopt};
    return {fmt::format("{} on {} to catch up", counted(lagging.replicas, "replica"),
                        name_brokers(lagging.brokers))};
  }));
  return latest;
}

Result<LossVerdict> RollWaits::verdict_is_final(const BrokerList& brokers, bool forced) const {
  LossVerdict latest;
  REGENT_TRY(wait([&](Duration) -> Awaited {
    REGENT_ASSIGN(snapshot, fresh_snapshot());
    REGENT_ASSIGN(verdict, check_stop(backend_, snapshot, brokers));
    latest = std::move(verdict);
    if (latest.impact.waiting_helps()) {
      return {fmt::format("replicas to catch up, as {}", summarise_harm(brokers, latest))};
    }
    if (latest.doubts.empty() || !latest.impact.safe() || forced) return {std::nullopt};
    return {fmt::format("a verdict, as {}", summarise_harm(brokers, latest))};
  }));
  return latest;
}

}  // namespace regent
