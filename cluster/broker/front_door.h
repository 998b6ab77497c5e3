#pragma once

#include "cluster/broker/kafka/client_connection.h"

namespace regent {

/// Takes the connections to the Kafka port, and tells clients from brokers by their first frame.
class FrontDoor {
 public:
  using PeerHandler = std::function<void(peer::Hello, std::unique_ptr<Connection>)>;

  FrontDoor(KafkaServices services, PeerHandler on_peer)
      : services_(services), on_peer_(std::move(on_peer)) {}

  void admit(std::unique_ptr<Connection> connection);
  /// Sends a peer one last frame, and keeps the connection until it has all gone or the peer has.
  void send_and_close(std::unique_ptr<Connection> connection, Bytes frame);

 private:
  using ConnectionId = std::int64_t;

  void on_first_frame(ConnectionId id, Bytes frame);

  KafkaServices services_;
  PeerHandler on_peer_;
  ConnectionId last_id_ = 0;
  /// Those that have not spoken yet, and those that are closing.
  std::map<ConnectionId, std::unique_ptr<Connection>> in_passing_;
  std::map<ConnectionId, ClientConnection> clients_;
};

}  // namespace regent
