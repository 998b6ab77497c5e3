#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/base/result.h"

namespace regent {

/// `refused` means that the host answered and nothing listens there: the process is gone.
REGENT_ENUM(CloseReason, refused, unreachable, closed, frame_too_large)

/// An ordered stream of frames, each sent behind a 32-bit size as in the Kafka protocol.
/// Destroying it closes it, after a best effort to deliver what was sent; no handler runs after
/// that, and a handler may do it. Handlers never run from inside one of these calls.
class Connection {
 public:
  struct Handlers {
    Callback<Bytes> on_frame;        ///< Without the size prefix.
    Callback<CloseReason> on_close;  ///< At most once, and last.
    Task on_drained;                 ///< Optional: unsent_bytes() has fallen to zero.
    Task on_partial;                 ///< Optional: a large frame has taken more memory.
  };

  virtual ~Connection() = default;

  /// Starts reading. Calling it again, even from a handler, replaces the handlers.
  virtual void start(Handlers handlers) = 0;
  /// Queues a frame, given without its size prefix. Dropped if the connection has closed.
  virtual void send(Bytes frame) = 0;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): one frame, whose pieces a socket keeps.
  virtual void send_pieces(std::vector<Bytes> pieces) {
    Bytes frame;
    for (const Bytes& piece : pieces) frame += piece;
    send(std::move(frame));
  }
  virtual std::size_t unsent_bytes() const = 0;
  /// While paused, no frame is delivered and the sender is pushed back.
  virtual void set_paused(bool paused) = 0;
  /// A longer incoming frame closes the connection. Starts at default_frame_limit.
  virtual void set_frame_limit(std::size_t bytes) = 0;
  /// The other side's address, for logs.
  virtual std::string remote() const = 0;
  /// The subject of the other side's verified TLS certificate.
  virtual std::optional<std::string> certified_name() const { return std::nullopt; }
  /// The memory that holds what has arrived and is not yet delivered.
  virtual std::size_t partial_bytes() const { return 0; }
  /// Call before destruction to free the memory soon instead of delivering queued frames.
  virtual void abort() {}

  /// Kafka's socket.request.max.bytes.
  static constexpr std::size_t default_frame_limit = 100 * mebibyte;
};

/// Destroying it stops listening.
class Listener {
 public:
  virtual ~Listener() = default;
};

class Network {
 public:
  virtual ~Network() = default;

  virtual Result<std::unique_ptr<Listener>> listen(
      const Endpoint& endpoint, Callback<std::unique_ptr<Connection>> on_accept) = 0;
  /// Returns at once. Frames queue until it connects, and a failure arrives through on_close.
  /// It has no deadline of its own.
  virtual std::unique_ptr<Connection> connect(const Endpoint& endpoint) = 0;
};

}  // namespace regent
