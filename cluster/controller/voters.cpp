#include "cluster/controller/voters.h"

#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// libraft lets a lone voter lead without a new term, which is not safe across its restart.
constexpr std::size_t fewest_voters = 2;

Result<QuorumStatus> find_quorum(const Metadata& metadata) {
  if (metadata.quorum) return *metadata.quorum;
  return fail(ErrorCode::unsupported, "This cluster keeps its metadata in no quorum.");
}

Done with_outlook(const QuorumStatus& after) {
  const std::int64_t voters = std::ssize(after.counted());
  if (after.spare() == 0) {
    return {{fmt::format("with {} voters, the quorum cannot spare any of brokers {}", voters,
                         to_string(after.in_state(VoterState::voting)))}};
  }
  if (voters % 2 != 0) return {};
  return {{fmt::format("{} voters survive no more failures than {} do", voters, voters - 1)}};
}

}  // namespace

Result<Done> check_voter_change(const Metadata& metadata, const AddVoter& request) {
  REGENT_ASSIGN(quorum, find_quorum(metadata));
  REGENT_ASSIGN(broker, find_broker(metadata, request.broker));
  if (const VoterStatus* voter = quorum.voter(broker->id)) {
    if (voter->state != VoterState::unreachable || voter->endpoint == broker->endpoint) {
      return fail(ErrorCode::already_exists, "Broker {} is a voter already.", broker->id);
    }
    return fail(ErrorCode::unsafe, "Broker {} is a voter at its old address, {}; remove it first.",
                broker->id, to_string(voter->endpoint));
  }
  if (broker->liveness != Liveness::live) {
    return fail(ErrorCode::broker_down, "Broker {} must be running to become a voter.", broker->id);
  }
  quorum.voters.push_back({.broker = broker->id});
  return with_outlook(quorum);
}

Result<Done> check_voter_change(const Metadata& metadata, const RemoveVoter& request) {
  REGENT_ASSIGN(quorum, find_quorum(metadata));
  const BrokerList before = quorum.counted();
  if (std::erase_if(quorum.voters, [&](auto& it) { return it.broker == request.broker; }) == 0) {
    return fail(ErrorCode::not_found, "Broker {} is not a voter; the voters are {}.",
                request.broker, to_string(before));
  }
  if (quorum.counted().size() < fewest_voters) {
    return fail(ErrorCode::unsafe, "A quorum keeps at least {} voters; add another first.",
                fewest_voters);
  }
  if (quorum.spare() < 0) {
    const BrokerList absent = without(quorum.counted(), quorum.in_state(VoterState::voting));
    return fail(ErrorCode::unsafe,
                "Without broker {} the quorum would have no majority, as it lacks {} {} already; "
                "bring back or remove {} first.",
                request.broker, absent.size() == 1 ? "broker" : "brokers", to_string(absent),
                absent.size() == 1 ? "that one" : "those");
  }
  return with_outlook(quorum);
}

std::optional<QuorumLoss> quorum_loss(const Metadata& metadata, const BrokerList& lost) {
  if (!metadata.quorum) return std::nullopt;
  const QuorumStatus& quorum = *metadata.quorum;
  QuorumLoss loss{.voters = quorum.counted(), .majority = quorum.majority()};
  if (among(quorum.in_state(VoterState::voting), lost).empty()) return std::nullopt;

  BrokerList returning;
  BrokerList absent;
  for (const BrokerId id : without(loss.voters, lost)) {
    const VoterState state = quorum.voter(id)->state;
    const BrokerRecord* broker = metadata.broker(id);
    // A broker that is live but not yet reached by the quorum's leader has just restarted.
    const bool live =
        broker != nullptr ? broker->liveness == Liveness::live : state != VoterState::unreachable;
    if (!live || state == VoterState::disk_failing) {
      absent.push_back(id);
    } else {
      (state == VoterState::voting ? loss.left : returning).push_back(id);
    }
  }
  const std::int64_t missing = loss.majority - std::ssize(loss.left);
  if (missing <= 0) return std::nullopt;
  const BrokerList joining =
      among(without(quorum.in_state(VoterState::joining), lost), metadata.live_brokers());
  // Every two that join raise the majority by one.
  const std::size_t larger_majority = (loss.voters.size() + joining.size()) / 2 + 1;
  if (std::ssize(returning) < missing &&
      loss.left.size() + returning.size() + joining.size() >= larger_majority) {
    loss.obstacle = Obstacle::catching_up;
    loss.waiting_for = united(returning, joining);
  } else if (std::ssize(returning) >= missing) {
    loss.obstacle = Obstacle::catching_up;
    loss.waiting_for = returning;
  } else if (std::ssize(returning) + std::ssize(absent) >= missing) {
    loss.waiting_for = absent;
  } else {
    loss.obstacle = Obstacle::no_other_copy;
  }
  return loss;
}

Status check_not_voter(const Metadata& metadata, BrokerId broker) {
  if (!metadata.quorum || metadata.quorum->voter(broker) == nullptr) return {};
  return fail(ErrorCode::unsafe,
              "broker {0} is a voter of the metadata quorum. Put another in its place with `regent "
              "quorum add`, then run `regent quorum remove --broker {0}`",
              broker);
}

}  // namespace regent
