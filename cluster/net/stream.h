#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "cluster/loop/network.h"

namespace regent {

/// The bytes under a Connection: TCP, or a layer such as TLS over another Stream.
///
/// At most one read and one write are under way at a time, and none before open() has succeeded.
/// Every callback runs once, on the loop and never inside the call, even after close(); buffers
/// and the stream itself must live until then.
class Stream {
 public:
  /// Receives the number of bytes moved. Zero means that this direction has ended.
  using Moved = Callback<std::size_t>;

  /// The most pieces that one write takes, which is Asio's limit for one system call.
  static constexpr std::size_t most_pieces = 64;

  virtual ~Stream() = default;

  /// Connects, or performs the handshake. `done` gets the reason if that fails.
  virtual void open(Callback<std::optional<CloseReason>> done) = 0;
  virtual void read_some(std::span<char> into, Moved done) = 0;
  virtual void write_some(std::span<const ByteView> pieces, Moved done) = 0;
  /// Bytes that have arrived and are not read yet; it may count too few.
  virtual std::size_t available() = 0;
  /// Tells the other side that nothing more will be written.
  virtual void finish_writing() = 0;
  virtual void close() = 0;
  virtual std::string remote() const = 0;
  virtual std::optional<std::string> certified_name() const { return std::nullopt; }
};

}  // namespace regent
