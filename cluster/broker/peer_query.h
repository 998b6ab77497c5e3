#pragma once

#include "cluster/broker/peer_messages.h"
#include "cluster/loop/network.h"

namespace regent::peer {

/// Sends one question on a new connection. `answered` gets the answer, or none if that is
/// unreadable or the connection closes. Destroying the connection cancels the query.
template <class Answer>
std::unique_ptr<Connection> query(Network& network, const Endpoint& endpoint, const Hello& question,
                                  const Callback<std::optional<Answer>>& answered) {
  std::unique_ptr<Connection> connection = network.connect(endpoint);
  connection->set_frame_limit(frame_limit);
  connection->start({.on_frame = [answered](const Bytes& it) { answered(decode<Answer>(it)); },
                     .on_close = [answered](CloseReason) { answered(std::nullopt); }});
  connection->send(encode_hello(question));
  return connection;
}

}  // namespace regent::peer
