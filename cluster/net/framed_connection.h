#pragma once

#include <memory>

#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"
#include "cluster/net/stream.h"

namespace regent {

/// Makes Connections out of Streams. It must outlive them and the loop's pending tasks.
class ConnectionFactory {
 public:
  /// How long a destroyed connection may go on delivering what was sent.
  static constexpr Duration linger = 1s;

  explicit ConnectionFactory(EventLoop& loop) : loop_(loop) {}

  /// Opens the stream at once.
  std::unique_ptr<Connection> over(std::unique_ptr<Stream> stream);
  /// Whether a destroyed connection still has frames to write.
  bool delivering() const { return delivering_ > 0; }

 private:
  class Channel;
  class Handle;

  EventLoop& loop_;
  int delivering_ = 0;
};

}  // namespace regent
