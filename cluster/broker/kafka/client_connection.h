#pragma once

#include <deque>

#include "cluster/broker/kafka/exchange.h"

namespace regent {

/// One Kafka client. Its requests are handled as they arrive, so that produces overlap, and are
/// answered in order.
class ClientConnection {
 public:
  /// Neither handler runs inside a call to this object, and either may destroy it.
  struct Handlers {
    Task on_answered;
    Task on_hang_up;
  };

  ClientConnection(KafkaServices& services, Connection& connection, Caller caller,
                   Handlers handlers);

  void on_frame(Bytes frame);
  /// Gives up a broker's rights for good. False if the caller is no broker.
  bool act_for(const peer::ActFor& other);
  /// Call when the connection has drained.
  void apply_backpressure();
  bool is_paused() const { return paused_; }
  /// Whether a produce request has arrived and is not yet in the logs.
  bool has_records_to_append() const;
  /// The memory held by waiting requests and by responses queued behind them.
  std::size_t held_bytes() const;

 private:
  /// Serves the request once the loop is no longer late for its tick.
  void serve_after_tick(Exchange& exchange);
  /// Makes the request, and so the later ones, wait.
  void put_off(Exchange& exchange, Duration pause, Task resume);
  /// Serves the request once the client is within its quota, and at `latest` in any case.
  void serve_within_quota(Exchange& exchange, std::optional<Instant> latest);
  void serve(Exchange& exchange);
  void refuse(Exchange& exchange, const Error& why);
  void send_answers();

  KafkaServices& services_;
  Connection& connection_;
  Caller caller_;
  Handlers handlers_;
  RecentRefusals refusals_;
  Deferred answering_;
  std::deque<Exchange> exchanges_;
  Timer put_off_;
  bool hanging_up_ = false;
  bool paused_ = false;
};

}  // namespace regent
