#include "cluster/controller/voters.h"

#include "cluster/controller/impact.h"
#include "tests/unit/controller/controller_rig.h"

namespace regent {
namespace {

using enum VoterState;

/// Six live brokers, of which the first are voters in these states.
struct VoterRig : ControllerRig {
  explicit VoterRig(const std::vector<VoterState>& states) : ControllerRig(6) {
    QuorumStatus& quorum = state.metadata.quorum.emplace();
    for (int id = 1; const VoterState each : states) {
      quorum.voters.push_back({BrokerId{id}, metadata().broker(BrokerId{id})->endpoint, each});
      ++id;
    }
  }

  /// "safe", or the obstacle and whom it waits for.
  std::string losing(std::initializer_list<int> brokers) const {
    const auto loss = impact_of_losing(metadata(), ids(brokers)).quorum_lost;
    return loss ? fmt::format("{} {}", name_of(loss->obstacle), to_string(loss->waiting_for))
                : "safe";
  }

  template <class Request>
  std::string verdict(int broker) const {
    const Result<Done> allowed = check_voter_change(metadata(), Request{BrokerId{broker}});
    if (!allowed) return std::string(name_of(allowed.error().code));
    return allowed->warnings.empty() ? "ok" : "warned";
  }
};

TEST_CASE("losing brokers is safe only while a majority can still vote") {
  VoterRig three({voting, voting, voting});
  CHECK(three.losing({1, 4, 5}) == "safe");
  CHECK(three.losing({1, 2}) == "no_other_copy ");
  CHECK(VoterRig({voting, voting, voting, voting, voting}).losing({1, 2}) == "safe");
  CHECK(VoterRig({voting, voting, disk_failing}).losing({1}) == "replica_down 3");
  CHECK(VoterRig({voting, voting, disk_failing}).losing({3}) == "safe");
  CHECK(VoterRig({voting, voting, wiped}).losing({1}) == "catching_up 3");
  CHECK(VoterRig({voting, voting, joining}).losing({1}) == "catching_up 3");
  CHECK(VoterRig({voting, voting, voting, joining}).losing({1}) == "safe");

  VoterRig restarted({voting, voting, unreachable});
  CHECK(impact_of_losing(restarted.metadata(), ids({1})).waiting_helps());
  restarted.crash({3});
  CHECK(restarted.losing({1}) == "replica_down 3");
}

TEST_CASE("of two voters asked to stop, the second is refused while the first still votes") {
  VoterRig rig({voting, voting, voting});
  CHECK(rig.ask(StopBrokers{ids({1})})->stopping);
  CHECK_FALSE(rig.ask(StopBrokers{ids({2})})->stopping);
  CHECK(rig.ask(StopBrokers{ids({4})})->stopping);
}

TEST_CASE("a change of voters is refused if it would cost the majority") {
  VoterRig rig({voting, voting, unreachable});
  rig.crash({3, 6});
  CHECK(rig.verdict<RemoveVoter>(1) == "unsafe");
  CHECK(rig.verdict<RemoveVoter>(3) == "warned");
  CHECK(rig.verdict<RemoveVoter>(4) == "not_found");
  CHECK(rig.verdict<AddVoter>(4) == "warned");
  CHECK(rig.verdict<AddVoter>(1) == "already_exists");
  CHECK(rig.verdict<AddVoter>(6) == "broker_down");
  CHECK(rig.verdict<AddVoter>(7) == "unknown_broker");
  CHECK(rig.ask(ForgetBroker{BrokerId{3}}).error().code == ErrorCode::unsafe);
  CHECK(VoterRig({voting, voting}).verdict<RemoveVoter>(1) == "unsafe");
  CHECK(VoterRig({voting, voting}).verdict<AddVoter>(3) == "ok");
  rig.state.metadata.quorum.reset();
  CHECK(rig.verdict<AddVoter>(4) == "unsupported");
}

}  // namespace
}  // namespace regent
