#pragma once

// Blocking TCP for the threads beside an event loop. Every wait has a deadline, and another thread
// can cut it short.

#include <memory>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/sys/descriptor.h"

namespace regent {

class TlsSession;

/// Once raised, from any thread, it ends every wait that names it, now and later.
class Interrupt {
 public:
  void raise() const { event_.signal(); }
  /// Sleeps until it is raised or the time is up, and says whether it was raised.
  bool wait(Duration longest) const;
  int descriptor() const { return event_.number(); }

 private:
  WakeupEvent event_;
};

/// When a wait ends: at a time, or sooner if the interrupt is raised.
struct Deadline {
  Instant at = Instant::max();
  const Interrupt* interrupt = nullptr;

  static Deadline of(Duration length, const Interrupt* interrupt = nullptr) {
    return {std::chrono::steady_clock::now() + length, interrupt};
  }
};

/// Errors are `unreachable` with a few words such as "connection refused" or "no answer", but
/// for a refused certificate, which is not_authorized.
class Socket {
 public:
  static Result<Socket> connect(const Endpoint& endpoint, const Deadline& deadline);
  /// Errors are those of listen_on().
  static Result<Socket> listen(const Endpoint& endpoint);

  Result<Socket> accept(const Deadline& deadline) const;
  /// Performs the TLS handshake. Later reads and writes go through the session.
  Status secure(TlsSession session, const Deadline& deadline);
  /// The subject of the other side's verified certificate.
  std::optional<std::string> certified_name() const;
  /// Null without TLS.
  const TlsSession* tls() const { return tls_.get(); }

  /// At least one byte, or 0 at the end of the stream.
  Result<std::size_t> read_some(char* into, std::size_t most, const Deadline& deadline) const;
  /// Memory grows only as the bytes arrive.
  Result<Bytes> read_exactly(std::size_t count, const Deadline& deadline) const;
  Status write_all(ByteView bytes, const Deadline& deadline) const;
  /// Ends the output, then discards input until the peer closes. Closing with input unread would
  /// reset the connection, and the peer could lose what was written last.
  void finish(const Deadline& deadline) const;

  /// Of a socket that was accepted.
  const Endpoint& peer() const { return peer_; }

 private:
  explicit Socket(Descriptor descriptor, Endpoint peer = {})
      : descriptor_(std::move(descriptor)), peer_(std::move(peer)) {}
  Status wait_for(short events, const Deadline& deadline) const;
  Result<std::size_t> receive(char* into, std::size_t most, const Deadline& deadline) const;
  Status send(ByteView bytes, const Deadline& deadline) const;
  /// False at the end of the stream.
  Result<bool> feed_tls(const Deadline& deadline) const;

  Descriptor descriptor_;
  Endpoint peer_;
  std::shared_ptr<TlsSession> tls_;
};

}  // namespace regent
