#pragma once

#include <deque>

#include "cluster/broker/kafka/exchange.h"

namespace regent {

/// One Kafka client. Its requests are handled as they arrive, so that produces overlap, and are
/// answered in order.
class ClientConnection {
 public:
  /// `on_closed` should destroy it, and is never called from inside a call to it.
  ClientConnection(KafkaServices& services, std::unique_ptr<Connection> connection, Task on_closed);

  void on_frame(Bytes frame);

 private:
  void send_answers();
  void apply_backpressure();

  KafkaServices& services_;
  std::unique_ptr<Connection> connection_;
  Task on_closed_;
  const Principal principal_;
  RecentRefusals refusals_;
  Deferred answering_;
  std::deque<Exchange> exchanges_;
  bool hanging_up_ = false;
  bool paused_ = false;
};

}  // namespace regent
