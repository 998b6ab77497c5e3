#include "admin/operations/shutdown.h"

#include "admin/backend/polling.h"
#include "admin/diagnose/impact_report.h"
#include "admin/snapshot/capabilities.h"
#include "cli/framework/checks.h"
#include "cli/maintenance/maintenance.h"
#include "cluster/base/json.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

constexpr Duration default_shutdown_wait = 5min;
/// A short --timeout limits the wait for replicas, not the hand-over that has begun.
constexpr Duration least_exit_wait = 30s;

REGENT_ENUM(ShutdownState, checked, stopped, already_down, stopping, waiting, refused)

class ShutdownRun {
 public:
  ShutdownRun(Context& context, Snapshot snapshot)
      : context_(context), snapshot_(std::move(snapshot)), broker_(context.args()[flags::broker]) {}

  Result<ExitCode> run() {
    REGENT_TRY(find_broker(snapshot_.metadata, broker_));
    if (!snapshot_.metadata.is_up(broker_) && !snapshot_.stale) {
      context_.print("Broker {} is down already.", broker_);
      return succeed(ShutdownState::already_down);
    }
    REGENT_TRY(check());
    if (!context_.dry_run()) {
      context_.write_note(description());
      return verdict_.doubts.empty() || forced() ? stop() : refuse({});
    }
    context_.write(description());
    if (const Status known = require_known(snapshot_, Withheld::topic_configs); !known) {
      return context_.report(known.error(), document(ShutdownState::checked));
    }
    succeed(ShutdownState::checked);
    return verdict_.safe() || forced() ? ExitCode::ok : ExitCode::problem;
  }

 private:
  Status check() {
    if (context_.offline()) {
      verdict_ = foresee_loss(snapshot_, {broker_});
      return {};
    }
    REGENT_ASSIGN(backend, context_.backend());
    REGENT_ASSIGN(verdict, check_stop(*backend, snapshot_, {broker_}));
    verdict_ = std::move(verdict);
    return {};
  }

  Result<ExitCode> stop() {
    REGENT_ASSIGN(backend, context_.backend());
    const Duration timeout = context_.timeout().value_or(default_shutdown_wait);
    if (verdict_.impact.waiting_helps() && !forced()) {
      context_.note("Waiting up to {} for them to catch up.", format_duration(timeout));
    }
    REGENT_ASSIGN(verdict,
                  request_stop(*backend, *snapshot_.metadata.broker(broker_), forced(), timeout));
    const bool foreseen = verdict_.impact.safe() == verdict.impact.safe() &&
                          verdict_.impact.waiting_helps() == verdict.impact.waiting_helps();
    verdict_.impact = std::move(verdict.impact);
    if (!foreseen && !verdict_.impact.safe()) {
      context_.write_note("The cluster has changed meanwhile. " + description());
    }
    if (!verdict.stopping) return refuse(timeout);
    if (!verdict_.safe()) context_.warn("going ahead because of --force");
    const Status stopped = wait_until_stopped(*backend, snapshot_.metadata, broker_,
                                              std::max(timeout, least_exit_wait));
    if (!stopped) return context_.report(stopped.error(), document(ShutdownState::stopping));
    context_.print("Broker {} has stopped.", broker_);
    return succeed(ShutdownState::stopped);
  }

  ExitCode refuse(Duration waited) {
    const std::string harm = summarise_harm({broker_}, verdict_);
    if (verdict_.doubts.empty() && verdict_.impact.waiting_helps()) {
      return context_.report(fail(ErrorCode::timed_out,
                                  "after {}, {} still. It keeps serving; run this again to wait on",
                                  format_duration(waited), harm),
                             document(ShutdownState::waiting));
    }
    return context_.report(
        fail(ErrorCode::unsafe, "{}. It keeps serving; --force stops it anyway", harm),
        document(ShutdownState::refused));
  }

  bool forced() const { return context_.has(flags::force); }
  ImpactReport report() const { return report_impact(snapshot_.metadata, {broker_}, verdict_); }

  std::string description() const {
    return describe_impact(report(), snapshot_,
                           CommandWriter(snapshot_, context_.connection_flags()));
  }

  Json document(ShutdownState state) const {
    Json json = {{"broker", raw(broker_)}, {"state", as_json(state)}};
    json.update(as_json(report()));
    return json;
  }

  ExitCode succeed(ShutdownState state) { return context_.succeed(document(state)); }

  Context& context_;
  Snapshot snapshot_;
  BrokerId broker_;
  LossVerdict verdict_;
};

Result<ExitCode> run_shutdown(Context& context) {
  REGENT_TRY(context.args().needs(flags::snapshot, {flags::dry_run}));
  if (!context.dry_run()) REGENT_TRY(context.require(Capability::remote_shutdown));
  const SnapshotRequest request{.probe_brokers = true};
  // A dry run does not wait for a controller: that there is none is part of its verdict.
  const auto take_snapshot = [&]() -> Result<Snapshot> {
    if (context.dry_run()) return context.snapshot(request);
    REGENT_ASSIGN(backend, context.backend());
    return current_snapshot(*backend, request);
  };
  REGENT_ASSIGN(snapshot, take_snapshot());
  REGENT_TRY(require_metadata(snapshot));
  return ShutdownRun(context, std::move(snapshot)).run();
}

}  // namespace

Command shutdown_command() {
  return {
      .name = "shutdown",
      .summary = "Stop a broker, if the cluster can spare it",
      .description =
          "Says what stopping the broker would do, and refuses (exit 4) if a partition would go\n"
          "offline or stop taking acks=all writes. While replicas are only catching up it waits,\n"
          "for 5m or --timeout (then exit 3). It returns once the broker is down. On Apache\n"
          "Kafka only --dry-run is possible.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {flags::broker.with_help("The broker to stop"),
                flags::force.with_help("Stop it even if partitions suffer")},
      .examples = {"regent shutdown --broker 2 --dry-run",
                   "regent shutdown --broker 2 --timeout 10m"},
      .run = run_shutdown};
}

}  // namespace regent
