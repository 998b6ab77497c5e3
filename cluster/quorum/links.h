#pragma once

#include <map>

#include "cluster/loop/network.h"
#include "cluster/loop/pacing.h"
#include "cluster/quorum/messages.h"

namespace regent::quorum {

/// The connections that this broker's store has made, and those that others have made to it.
/// Who is at an address is believed only on a connection made to that address.
class Links {
 public:
  struct Handlers {
    /// A presence has arrived or lapsed.
    Task on_news;
    /// A connection has ended. `refused` is proof that nothing runs there.
    std::function<void(const Endpoint&, bool refused)> on_closed;
    Callback<Answer> on_answer;
    Callback<Envelope> on_envelope;
    std::function<void(Request, Callback<Answer> reply)> on_request;
  };

  /// `greeting` opens each connection. A presence lapses after `timeout`.
  Links(EventLoop& loop, Network& network, Bytes greeting, Duration timeout, Handlers handlers);

  /// Keeps dialling `endpoint` for a few seconds more.
  void want(const Endpoint& endpoint);
  void accept(std::unique_ptr<Connection> connection);
  void tick(Duration elapsed);

  /// Null unless it has been heard from lately.
  const Presence* presence(const Endpoint& endpoint) const;
  std::map<Endpoint, const Presence*> presences() const;
  /// Since it was last heard from, or first wanted.
  Duration silence(const Endpoint& endpoint) const;
  bool has_room(const Endpoint& endpoint) const;
  void send(const Endpoint& endpoint, const FromDialler& message);
  /// To all who have dialled this broker, and later to each who does.
  void publish(const Presence& presence);

 private:
  struct Link {
    std::unique_ptr<Connection> connection;
    std::optional<Presence> presence;
    Duration silence{};
    Duration connection_idle{};
    Duration unwanted{};
    RedialDelay redial_delay;
    Timer redial;
  };
  using CallerId = std::int64_t;

  void dial(const Endpoint& endpoint);
  void on_reply(const Endpoint& endpoint, ByteView frame);
  void on_link_closed(const Endpoint& endpoint, CloseReason reason);
  void on_call(CallerId caller, ByteView frame);

  EventLoop& loop_;
  Network& network_;
  const Bytes greeting_;
  const Duration timeout_;
  Handlers handlers_;
  std::map<Endpoint, Link> links_;
  std::map<CallerId, std::unique_ptr<Connection>> callers_;
  CallerId last_caller_ = 0;
  Bytes published_;
  Lifetime lifetime_;
};

}  // namespace regent::quorum
