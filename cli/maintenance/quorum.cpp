#include "admin/backend/polling.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cli/framework/checks.h"
#include "cli/maintenance/maintenance.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr Duration default_voter_wait = 60s;

Result<QuorumStatus> quorum_of(const Snapshot& snapshot) {
  if (snapshot.store && snapshot.store->quorum) return *snapshot.store->quorum;
  if (snapshot.kraft) {
    return fail(ErrorCode::unsupported,
                "a KRaft quorum's voters are changed with Kafka's own kafka-metadata-quorum.sh");
  }
  const bool known = snapshot.store && !snapshot.store->kind.empty();
  return fail(ErrorCode::unsupported, "this cluster has no metadata quorum of Regent's{}",
              known ? fmt::format("; its store is {}", printable(snapshot.store->kind)) : "");
}

std::string voter_note(const QuorumStatus& quorum, const VoterStatus& voter) {
  if (!voter.problem.empty()) return voter.problem;
  if (voter.silent_ms) {
    return "silent for " +
           format_duration(std::chrono::ceil<std::chrono::seconds>(*voter.silent_ms));
  }
  if (voter.state == VoterState::wiped) return "has no vote until it is readmitted";
  return voter.broker == quorum.leader ? "leader" : "";
}

Json quorum_json(const QuorumStatus& quorum) {
  Json document = as_json(quorum);
  document["majority"] = quorum.majority();
  document["spare"] = quorum.spare();
  return document;
}

std::string quorum_summary(const QuorumStatus& quorum, std::string_view voter_noun) {
  const std::int64_t spare = quorum.spare();
  return fmt::format(
      "{} in term {}, with {} committed. The majority is {} of {}; {}.",
      quorum.leader ? fmt::format("{} {} leads", voter_noun, *quorum.leader) : "There is no leader",
      quorum.term, counted(quorum.committed, "entry", "entries"), quorum.majority(),
      quorum.counted().size(),
      spare < 0    ? counted(-spare, "voter") + " must return"
      : spare == 0 ? "no voter can be spared"
                   : counted(spare, "voter") + " can be spared");
}

void show_quorum(Context& context, const QuorumStatus& quorum) {
  if (context.json()) return context.print_json(quorum_json(quorum));
  Rows rows{{"VOTER", "ADDRESS", "STATE", "LAG", "NOTE"}};
  for (const VoterStatus& voter : quorum.voters) {
    rows.push_back({std::to_string(raw(voter.broker)), to_string(voter.endpoint),
                    std::string(name_of(voter.state)), voter.lag ? std::to_string(*voter.lag) : "?",
                    voter_note(quorum, voter)});
  }
  context.write(format_table(rows));
  context.print("{}", quorum_summary(quorum, "Broker"));
}

std::optional<std::int64_t> kraft_lag(const KraftLog& log, const KraftReplica& replica) {
  if (!replica.end_offset) return std::nullopt;
  return std::max<std::int64_t>(log.high_watermark - *replica.end_offset, 0);
}

/// A KRaft quorum in the terms of Regent's own. Kafka tells only the addresses of brokers.
QuorumStatus kraft_status(const Snapshot& snapshot, const KraftLog& log) {
  QuorumStatus quorum{snapshot.controller, log.epoch, log.high_watermark};
  for (const KraftReplica& replica : log.replicas) {
    if (!contains(snapshot.kraft->voters, replica.node)) continue;
    VoterStatus& voter = quorum.voters.emplace_back(
        VoterStatus{.broker = replica.node, .lag = kraft_lag(log, replica)});
    if (const BrokerRecord* broker = snapshot.metadata.broker(replica.node))
      voter.endpoint = broker->endpoint;
    if (!contains(snapshot.kraft->absent, replica.node)) continue;
    voter.state = VoterState::unreachable;
    if (replica.silent_ms) voter.silent_ms = Duration(*replica.silent_ms);
  }
  return quorum;
}

Result<ExitCode> show_kraft_quorum(Context& context, const Snapshot& snapshot) {
  REGENT_TRY(require_known(snapshot, Withheld::quorum));
  if (snapshot.stale) {
    context.report({ErrorCode::no_controller,
                    "the KRaft quorum does not work: no controller answers. See regent doctor"});
    return ExitCode::problem;
  }
  if (!snapshot.kraft->log)
    return fail(ErrorCode::unsupported, "the state of the KRaft log is not known here");
  const KraftLog& log = *snapshot.kraft->log;
  const QuorumStatus quorum = kraft_status(snapshot, log);
  Json document = quorum_json(quorum);
  document["observers"] = Json::array();
  Rows rows{{"NODE", "ROLE", "STATE", "LAG", "LAST-FETCH"}};
  for (const KraftReplica& replica : log.replicas) {
    const VoterStatus* voter = quorum.voter(replica.node);
    const auto lag = kraft_lag(log, replica);
    const bool leads = replica.node == quorum.leader;
    rows.push_back({std::to_string(raw(replica.node)),
                    leads              ? "leader"
                    : voter != nullptr ? "voter"
                                       : "observer",
                    voter != nullptr ? std::string(name_of(voter->state)) : "-",
                    lag ? std::to_string(*lag) : "?",
                    leads               ? "-"
                    : replica.silent_ms ? format_duration(Duration(*replica.silent_ms)) + " ago"
                                        : "?"});
    if (voter != nullptr) continue;
    document["observers"].push_back({{"broker", raw(replica.node)},
                                     {"lag", as_json(lag)},
                                     {"silent_ms", as_json(replica.silent_ms)}});
  }
  context.write(format_table(rows));
  context.print("{}", quorum_summary(quorum, "Controller"));
  context.succeed(document);
  return quorum.spare() < 0 ? ExitCode::problem : ExitCode::ok;
}

Result<ExitCode> run_quorum_status(Context& context) {
  REGENT_ASSIGN(snapshot, context.snapshot(without_topics()));
  if (snapshot.kraft) return show_kraft_quorum(context, snapshot);
  REGENT_ASSIGN(quorum, quorum_of(snapshot));
  show_quorum(context, quorum);
  if (snapshot.store->reachable) return ExitCode::ok;
  context.warn(
      "the quorum does not work{}: {}",
      snapshot.answered_by ? fmt::format(", as broker {} sees it", *snapshot.answered_by) : "",
      printable(snapshot.store->problem));
  return ExitCode::problem;
}

/// Retries while the controller changes. False if the change had been made before this command.
template <class Request>
Result<bool> ask_voter_change(Context& context, Backend& backend, ErrorCode done_already) {
  const Request request{context.args()[flags::broker], context.dry_run()};
  bool changed = true;
  bool may_have_acted = false;
  const Polling polling{.waiting_for = "the controller's answer", .outage = 5s};
  REGENT_TRY(poll_until(backend.clock(), polling, [&]() -> Result<bool> {
    const Result<Done> reply = backend.ask(request);
    if (reply) {
      context.warn(reply->warnings);
    } else if (reply.error().code == done_already) {
      changed = may_have_acted;
    } else {
      may_have_acted = may_have_acted || reply.error().code == ErrorCode::outcome_unknown;
      return reply.error();
    }
    return true;
  }));
  return changed;
}

template <class Request>
Result<ExitCode> change_voters(Context& context) {
  constexpr bool adds = std::same_as<Request, AddVoter>;
  const BrokerId broker = context.args()[flags::broker];
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(before, backend->snapshot(without_topics()));
  REGENT_ASSIGN(quorum, quorum_of(before));
  if (!before.store->reachable && quorum.spare() < 0) {
    return fail(ErrorCode::store_unavailable,
                "changing the voters takes a majority of them: {}. See regent doctor",
                printable(before.store->problem));
  }
  REGENT_ASSIGN(changed,
                ask_voter_change<Request>(context, *backend,
                                          adds ? ErrorCode::already_exists : ErrorCode::not_found));
  if (!context.dry_run()) {
    const Polling polling{
        context.timeout().value_or(default_voter_wait),
        fmt::format("broker {} to {}", broker, adds ? "catch up and vote" : "leave the quorum")};
    REGENT_TRY(wait_for_snapshot(
        *backend, without_topics(), polling, [&](const Snapshot& now) -> Result<bool> {
          REGENT_ASSIGN(seen, quorum_of(now));
          quorum = seen;
          return adds ? contains(quorum.counted(), broker) : quorum.voter(broker) == nullptr;
        }));
  }
  context.print("Broker {} {}.", broker,
                !changed            ? (adds ? "is a voter already" : "is not a voter")
                : context.dry_run() ? (adds ? "would become a voter" : "would stop being a voter")
                                    : (adds ? "is now a voter" : "is no longer a voter"));
  show_quorum(context, quorum);
  if (changed && !context.dry_run()) {
    context.note(
        "Starting brokers find the quorum through controller.quorum.voters, so bring that up to "
        "date in their files.");
  }
  return ExitCode::ok;
}

}  // namespace

Command quorum_command() {
  return {.name = "quorum",
          .summary = "Show or change the voters of the metadata quorum",
          .examples = {"regent quorum status", "regent quorum add --broker 4"},
          .subcommands = {
              {.name = "status",
               .summary = "Show the leader, and each voter's state and lag",
               .description = "Lag is in log entries. Exits with 4 if the quorum does not work.",
               .common = {.cluster = true, .snapshot = true},
               .examples = {"regent quorum status"},
               .run = run_quorum_status},
              {.name = "add",
               .summary = "Make a running broker a voter, and wait until it has caught up",
               .common = {.cluster = true, .dry_run = true},
               .flags = {flags::broker},
               .examples = {"regent quorum add --broker 4"},
               .run = change_voters<AddVoter>},
              {.name = "remove",
               .summary = "Take a broker's vote away, if the rest keep a majority",
               .description = "To replace a dead voter, remove it and then add the new one; for a "
                              "live one,\nadd first. The broker itself keeps running.",
               .common = {.cluster = true, .dry_run = true},
               .flags = {flags::broker},
               .examples = {"regent quorum remove --broker 2"},
               .run = change_voters<RemoveVoter>}}};
}

}  // namespace regent
