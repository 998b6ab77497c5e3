#pragma once

#include "cluster/broker/incoming_connection.h"

namespace regent {

/// Takes the connections to the Kafka port, and holds them to the broker's limits until they turn
/// out to be other brokers'.
class KafkaListener {
 public:
  using PeerHandler = std::function<void(peer::Hello, std::unique_ptr<Connection>)>;

  KafkaListener(KafkaServices services, PeerHandler on_peer);

  void admit(std::unique_ptr<Connection> connection);
  /// For this broker's own connection to its controller, which needs no login.
  void admit_own(std::unique_ptr<Connection> connection);
  /// Sends a peer one last frame, and keeps the connection until it has all gone or the peer has.
  void send_and_close(std::unique_ptr<Connection> connection, Bytes frame);
  void tick();

 private:
  using ConnectionId = std::int64_t;

  std::optional<std::string> admit_client(ConnectionId id);
  void expel(ConnectionId id, std::string_view why);
  void forget(ConnectionId id);
  void shed_memory();

  KafkaServices services_;
  const ConnectionLimits& limits_;
  PeerHandler on_peer_;
  ConnectionId last_id_ = 0;
  std::map<ConnectionId, IncomingConnection> incoming_;
  std::set<ConnectionId> newcomers_;  ///< Not yet clients.
  std::map<std::string, std::size_t> clients_by_host_;
  std::map<ConnectionId, std::unique_ptr<Connection>> in_passing_;
};

}  // namespace regent
