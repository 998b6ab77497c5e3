#pragma once

#include "cluster/broker/context.h"
#include "cluster/broker/peer_messages.h"

namespace regent {

/// Before a broker that has just started acts as controller, it asks the others which store they
/// use. Its disks alone cannot tell if it was down when the cluster moved to another.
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
