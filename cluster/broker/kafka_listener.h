#pragma once

#include "cluster/broker/incoming_connection.h"

namespace regent {

/// Accepts connections to the Kafka ports and applies the connection limits to them. A connection
/// is exempt once it turns out to come from another broker.
class KafkaListener {
 public:
  using PeerHandler = std::function<void(peer::Hello, std::unique_ptr<Connection>)>;

  KafkaListener(KafkaServices services, PeerHandler on_peer);

  void admit(const ServedListener& listener, std::unique_ptr<Connection> connection);
  /// For this broker's own connection to its controller, which needs no login.
  void admit_own(std::unique_ptr<Connection> connection);
  /// Sends a peer one last frame, and closes once that is written or the peer has disconnected.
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
  std::set<ConnectionId> newcomers_;  ///< Connections not yet identified as clients or brokers.
  std::map<std::string, std::size_t> clients_by_host_;
  std::map<ConnectionId, std::unique_ptr<Connection>> in_passing_;
};

}  // namespace regent
