#pragma once

#include "cluster/broker/context.h"
#include "cluster/broker/control/process_heartbeats.h"
#include "cluster/broker/peer_messages.h"

namespace regent {

/// Keeps `context.frozen` and `context.stalled` by the others' process heartbeats. It also says who
/// is to get this broker's. The controller watches every broker, and every broker the controller.
class FreezeDetector {
 public:
  FreezeDetector(BrokerContext& context, ProcessHeartbeats& own) : context_(context), own_(own) {}
  /// A broker that is closing its logs has no loop, and must not be excused for that.
  ~FreezeDetector() { own_.send_to({}, {}); }

  void accept(const peer::ProcessAlive& hello, std::unique_ptr<Connection> connection);
  /// Call it when the seat or the brokers may have changed.
  void choose_watchers(const Seat& seat);
  void tick();

 private:
  struct Watched {
    std::unique_ptr<Connection> connection;
    std::string cluster_id;
    Duration timeout{};  ///< The broker's own, which may be longer than this one's.
    Duration silence{};
    bool is_stalled = false;
  };

  bool is_foreign(const std::string& cluster_id) const;
  std::vector<Endpoint> watchers(const Seat& seat) const;

  BrokerContext& context_;
  ProcessHeartbeats& own_;
  std::map<BrokerId, Watched> watched_;
  std::vector<Endpoint> watchers_;
  Duration timeout_sent_{};
};

}  // namespace regent
