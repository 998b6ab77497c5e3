#include "cluster/model/quorum.h"

#include <algorithm>

namespace regent {

const VoterStatus* QuorumStatus::voter(BrokerId broker) const {
  const auto found = std::ranges::find(voters, broker, &VoterStatus::broker);
  return found == voters.end() ? nullptr : &*found;
}

BrokerList QuorumStatus::in_state(VoterState state) const {
  BrokerList brokers;
  for (const VoterStatus& each : voters) {
    if (each.state == state) brokers.push_back(each.broker);
  }
  return brokers;
}

BrokerList QuorumStatus::counted() const {
  BrokerList brokers;
  for (const VoterStatus& each : voters) {
    if (each.state != VoterState::joining) brokers.push_back(each.broker);
  }
  return brokers;
}

}  // namespace regent
