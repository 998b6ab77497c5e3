#pragma once

#include "cluster/broker/control/controller_link.h"
#include "cluster/broker/replication/replication.h"

namespace regent {

/// A controlled shutdown: hands over the leaderships, then the controller's seat. It gives up on
/// the former after the handover timeout, so it always ends.
class Shutdown {
 public:
  /// Begins at once. `on_finished` runs once, and never from inside the constructor.
  Shutdown(BrokerContext& context, ControllerLink& link, ControllerElection& seat,
           const Replication& replication, Task on_finished);

 private:
  void ask_controller();
  void await_handover();
  void hand_over_seat();
  void await_successor(int attempts_left);
  void finish();
  void later(Duration delay, Task step);

  BrokerContext& context_;
  ControllerLink& link_;
  ControllerElection& seat_;
  const Replication& replication_;
  Task on_finished_;
  Timer next_step_;
  Timer deadline_;
  Lifetime lifetime_;
};

}  // namespace regent
