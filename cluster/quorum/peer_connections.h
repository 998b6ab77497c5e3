#pragma once

#include <map>

#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"
#include "cluster/quorum/messages.h"

namespace regent::quorum {

/// The connections that this broker's store has made, and those that others have made to it.
/// A peer's state is trusted only on a connection that this broker made to the peer's address.
class PeerConnections {
 public:
  struct Handlers {
    /// A peer's state has arrived or expired.
    Task on_change;
    /// A connection has ended. `refused` is proof that nothing runs there.
    std::function<void(const Endpoint&, bool refused)> on_closed;
    Callback<Answer> on_answer;
    Callback<Envelope> on_envelope;
    std::function<void(Request, Callback<Answer> reply)> on_request;
  };

  /// `greeting` opens each connection. A peer's state expires after `timeout`.
  PeerConnections(EventLoop& loop, Network& network, Bytes greeting, Duration timeout,
                  Handlers handlers);

  /// Keeps a connection to `endpoint` for a few seconds more, reconnecting if it ends.
  void want(const Endpoint& endpoint);
  void accept(std::unique_ptr<Connection> connection);
  void tick(Duration elapsed);

  /// Returns null unless the peer has been heard within the timeout.
  const PeerState* state(const Endpoint& endpoint) const;
  std::map<Endpoint, const PeerState*> states() const;
  /// Restarts the timeout of a peer that has a state().
  void count_as_heard(const Endpoint& endpoint);
  /// Counts the peer as unheard from now on, without waiting for the timeout.
  void forget_state(const Endpoint& endpoint);
  /// The time since the peer was last heard, or else since it was first wanted.
  Duration silence(const Endpoint& endpoint) const;
  bool has_room(const Endpoint& endpoint) const;
  void send(const Endpoint& endpoint, const ClientMessage& message);
  /// Sends this broker's state to every peer that has connected to it, or connects later.
  void publish(const PeerState& state);

 private:
  struct Peer {
    std::unique_ptr<Connection> connection;
    std::optional<PeerState> state;
    Duration silence{};
    Duration connection_idle{};
    Duration unwanted{};
    RedialDelay redial_delay;
    Timer redial;
  };
  using CallerId = std::int64_t;

  void dial(const Endpoint& endpoint);
  void on_reply(const Endpoint& endpoint, ByteView frame);
  void on_peer_closed(const Endpoint& endpoint, CloseReason reason);
  void on_call(CallerId caller, ByteView frame);

  EventLoop& loop_;
  Network& network_;
  const Bytes greeting_;
  const Duration timeout_;
  Handlers handlers_;
  std::map<Endpoint, Peer> peers_;
  std::map<CallerId, std::unique_ptr<Connection>> callers_;
  CallerId last_caller_ = 0;
  Bytes published_;
  Lifetime lifetime_;
};

}  // namespace regent::quorum
