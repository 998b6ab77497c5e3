#include "admin/diagnose/examination.h"

#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

std::string voter_story(const VoterStatus& voter) {
  switch (voter.state) {
    case VoterState::disk_failing:
      return fmt::format("Broker {} cannot store the quorum's log: {}.", voter.broker,
                         voter.problem);
    case VoterState::wiped:
      return fmt::format(
          "Broker {} is back with an empty disk. It has no vote until a majority of the voters has "
          "readmitted it, which they do by themselves.",
          voter.broker);
    default:
      return fmt::format("Broker {} does not answer at {}.", voter.broker,
                         to_string(voter.endpoint));
  }
}

/// Adds evidence and a remedy for each voter that is not voting.
void explain_absent_voters(const Examination& exam, const QuorumStatus& quorum, Finding& finding) {
  for (const VoterStatus& voter : quorum.voters) {
    if (voter.state == VoterState::voting || voter.state == VoterState::joining) continue;
    finding.brokers.push_back(voter.broker);
    finding.evidence.push_back(voter_story(voter));
    if (voter.state == VoterState::unreachable) {
      finding.options.push_back(exam.restart(voter.broker, "loses nothing"));
    } else if (voter.state == VoterState::disk_failing) {
      finding.options.push_back(
          {.description = fmt::format("Free space on broker {}'s disk, or mend it", voter.broker),
           .cost = "loses nothing; it resumes without a restart"});
    }
  }
}

std::string votes_in_words(const QuorumStatus& quorum) {
  return fmt::format("{} of its {} voters", quorum.in_state(VoterState::voting).size(),
                     quorum.counted().size());
}

}  // namespace

Finding lost_quorum(const Examination& exam, const StoreHealth& store) {
  const QuorumStatus& quorum = *store.quorum;
  Finding finding{.code = FindingCode::quorum_lost,
                  .severity = Severity::critical,
                  .since = store.unreachable_since};
  explain_absent_voters(exam, quorum, finding);
  const BrokerList awaited = without(finding.brokers, quorum.in_state(VoterState::wiped));
  const std::int64_t missing = -quorum.spare();
  finding.summary = fmt::format(
      "The metadata quorum has only {} and needs {}: {}", votes_in_words(quorum), quorum.majority(),
      missing > std::ssize(awaited)    ? "too many have lost their disks"
      : missing == std::ssize(awaited) ? name_brokers(awaited) + " must return"
      : missing == 1                   ? name_brokers(awaited, "or") + " must return"
                     : fmt::format("{} of {} must return", missing, name_brokers(awaited)));
  finding.evidence.emplace_back(nothing_is_decided);
  finding.options.push_back(
      {.description = "If a majority is gone for good, stop every broker and found a new quorum "
                      "from a surviving voter's copy, as `regent metadata --help` shows",
       .cost = "may lose the latest changes of metadata",
       .lossless = false,
       .records_lost = std::nullopt});
  return finding;
}

void check_quorum(Examination& exam) {
  const std::optional<StoreHealth>& store = exam.snapshot.store;
  if (!store || !store->reachable || !store->quorum || store->quorum->spare() < 0) return;
  const QuorumStatus& quorum = *store->quorum;
  Finding finding{.code = FindingCode::quorum_degraded};
  explain_absent_voters(exam, quorum, finding);
  if (finding.brokers.empty()) return;
  finding.summary =
      fmt::format("The metadata quorum has {}, without {}, and can spare {}",
                  votes_in_words(quorum), name_brokers(finding.brokers),
                  quorum.spare() == 0 ? "no more" : fmt::format("{} more", quorum.spare()));
  for (const BrokerId id : quorum.in_state(VoterState::unreachable)) {
    finding.options.push_back(
        {.description = fmt::format("If broker {} is gone for good, remove it, and then make "
                                    "another broker a voter with `regent quorum add`",
                                    id),
         .cost = "loses nothing",
         .command = exam.commands.regent("quorum remove " + flag("--broker", id))});
  }
  finding.options.push_back({.description = "See each voter's state and lag",
                             .cost = "loses nothing",
                             .command = exam.commands.regent("quorum status")});
  exam.findings.push_back(std::move(finding));
}

std::string describe_quorum_loss(const std::optional<QuorumLoss>& loss, bool own) {
  if (!loss) return {};
  const BrokerList& awaited = loss->waiting_for;
  const std::string remedy =
      loss->obstacle == Obstacle::catching_up
          ? fmt::format("{} {} still joining it. Waiting will help.",
                        capitalised(name_brokers(awaited)), agreeing(awaited, "is", "are"))
      : loss->obstacle == Obstacle::replica_down
          ? fmt::format("{} {} down, stopping or unable to write. Bring {} back first.",
                        capitalised(name_brokers(awaited)), agreeing(awaited, "is", "are"),
                        agreeing(awaited, "it", "them"))
      : own ? "Waiting cannot help; it takes more voters, from `regent quorum add`."
            : "Waiting cannot help; it takes more controllers.";
  return fmt::format(
      "The metadata quorum would have {} of its {} voters ({}) and needs {}:\n"
      "  From then on no leader is elected and no ISR shrinks, so whatever was not handed over\n"
      "  beforehand goes offline or stops taking acks=all writes.\n"
      "    {}\n",
      loss->left.size(), loss->voters.size(), to_string(loss->voters), loss->majority, remedy);
}

}  // namespace regent
