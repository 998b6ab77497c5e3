#include "cluster/broker/front_door.h"

#include "cluster/base/logging.h"

namespace regent {

void FrontDoor::admit(std::unique_ptr<Connection> connection) {
  const ConnectionId id = ++last_id_;
  connection->start({.on_frame = [this, id](Bytes frame) { on_first_frame(id, std::move(frame)); },
                     .on_close = [this, id](CloseReason) { in_passing_.erase(id); }});
  in_passing_[id] = std::move(connection);
}

void FrontDoor::on_first_frame(ConnectionId id, Bytes frame) {
  std::unique_ptr<Connection> connection = std::move(in_passing_.extract(id).mapped());
  if (!peer::is_hello(frame)) {
    clients_.try_emplace(id, services_, std::move(connection), [this, id] { clients_.erase(id); })
        .first->second.on_frame(std::move(frame));
  } else if (auto hello = peer::decode_hello(frame)) {
    on_peer_(std::move(*hello), std::move(connection));
  } else {
    log_warning("closing the connection from {}: its greeting cannot be read",
                connection->remote());
  }
}

void FrontDoor::send_and_close(std::unique_ptr<Connection> connection, Bytes frame) {
  connection->send(std::move(frame));
  if (connection->unsent_bytes() == 0) return;
  const ConnectionId id = ++last_id_;
  connection->start({.on_frame = [](const Bytes&) {},
                     .on_close = [this, id](CloseReason) { in_passing_.erase(id); },
                     .on_drained = [this, id] { in_passing_.erase(id); }});
  in_passing_[id] = std::move(connection);
}

}  // namespace regent
