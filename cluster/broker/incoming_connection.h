#pragma once

#include "cluster/broker/kafka/client_connection.h"
#include "cluster/broker/kafka/login.h"

namespace regent {

/// One connection to the Kafka port. It handles the login and then the client's requests, unless
/// the first frame shows that the other end is a broker.
class IncomingConnection {
 public:
  /// Each handler but admit_client may destroy this object.
  struct Handlers {
    std::function<void(peer::Hello, std::unique_ptr<Connection>)> on_peer;
    /// Returns the reason to refuse a new client now, or none to admit it.
    std::function<std::optional<std::string>()> admit_client;
    Task on_grown;  ///< held_bytes() may have risen.
    Task on_gone;
  };

  IncomingConnection(KafkaServices& services, const ServedListener& listener,
                     std::unique_ptr<Connection> connection, Handlers handlers);

  const std::string& host() const { return host_; }
  bool is_client() const { return client_.has_value(); }
  std::size_t held_bytes() const;
  /// Call every second. Returns why to close the connection, if at all; empty if it is merely idle.
  std::optional<std::string> close_reason();
  /// Logs `why` unless empty, and frees the connection's memory at once. Destroy this object next.
  void expel(std::string_view why);

 private:
  void on_frame(Bytes frame);
  void continue_login(ByteView frame);
  void identify(Bytes frame);
  void refuse(std::string_view why);
  void account();
  void leave() const { Task(handlers_.on_gone)(); }
  bool is_unknown() const;

  KafkaServices& services_;
  const ServedListener& listener_;
  const ConnectionLimits& limits_;
  std::unique_ptr<Connection> connection_;
  Handlers handlers_;
  std::string host_;
  const AwakeTime arrived_;
  AwakeTime last_active_;
  std::optional<AwakeTime> receiving_since_;
  MemoryShare in_transit_;
  std::optional<KafkaLogin> login_;
  std::optional<ClientConnection> client_;
  Timer parting_;
  bool has_hung_up_ = false;
};

}  // namespace regent
