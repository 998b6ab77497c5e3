#pragma once

// The metadata quorum as one broker sees it. docs/quorum.md describes the quorum.

#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent {

/// One entry of controller.quorum.voters.
struct VoterAddress {
  BrokerId broker{};
  Endpoint endpoint;
  auto operator<=>(const VoterAddress&) const = default;
  REGENT_FIELDS(broker, endpoint)
};

// clang-format off
REGENT_ENUM(VoterState,
  voting,
  unreachable,
  disk_failing,  // it answers, but cannot store anything
  wiped,         // it answers from an empty disk, and has no vote until it is readmitted
  joining)       // it is being added, and does not count towards the majority yet
// clang-format on

struct VoterStatus {
  BrokerId broker{};
  Endpoint endpoint;
  VoterState state = VoterState::voting;
  std::optional<std::int64_t> lag;    ///< Log entries behind the leader; none when unknown.
  std::optional<Duration> silent_ms;  ///< How long this broker has seen it unreachable.
  std::string problem;                ///< Why its disk is failing.
  bool operator==(const VoterStatus&) const = default;
  REGENT_FIELDS(broker, endpoint, state, lag, silent_ms, problem)
};

struct QuorumStatus {
  std::optional<BrokerId> leader;
  std::int64_t term = 0;
  std::int64_t committed = 0;       ///< The index of the last log entry known to be committed.
  std::vector<VoterStatus> voters;  ///< By broker id.

  const VoterStatus* voter(BrokerId broker) const;
  BrokerList in_state(VoterState state) const;
  /// The voters that count towards the majority: all but those joining.
  BrokerList counted() const;
  std::int64_t majority() const { return std::ssize(counted()) / 2 + 1; }
  /// How many more voters may fail. Negative without a majority.
  std::int64_t spare() const { return std::ssize(in_state(VoterState::voting)) - majority(); }

  bool operator==(const QuorumStatus&) const = default;
  REGENT_FIELDS(leader, term, committed, voters)
};

}  // namespace regent
