#pragma once

#include "cluster/broker/context.h"
#include "cluster/broker/peer_messages.h"

namespace regent {

/// Asks the other brokers which store they use, before a newly started broker acts as controller.
/// Its own disks cannot show that the cluster moved to another store while it was down.
class StoreAgePoll {
 public:
  /// `done` runs once, never from inside the constructor, and may destroy the poll.
  StoreAgePoll(BrokerContext& context, const Metadata& stored, Callback<Status> done);

 private:
  std::map<BrokerId, std::unique_ptr<Connection>> asking_;
  Status outcome_;
  Deferred finish_;
  Timer deadline_;
};

}  // namespace regent
