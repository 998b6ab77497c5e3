#pragma once

#include "cluster/broker/peer_messages.h"
#include "cluster/loop/network.h"

namespace regent::peer {

/// Puts one question on a connection of its own. `answered` gets the answer, or none if that cannot
/// be read or the connection closes. Dropping the connection withdraws the question.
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
