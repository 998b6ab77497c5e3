#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/loop/network.h"
#include "tests/sim/world/sim_loop.h"

namespace regent::sim {

/// TCP between named machines. A connection delivers in order or not at all: what a cut link holds
/// up is sent again once it mends. A dial is refused where a running machine has no listener, and
/// meets silence where the machine is off. A paused process's machine still accepts connections.
class SimNetwork {
 public:
  using Host = std::string;
  /// While it is true of a frame, that frame and those behind it on its connection wait.
  using FrameFilter = std::function<bool(const Host& from, const Host& to, ByteView frame)>;

  explicit SimNetwork(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// The network as one process sees it. Destroy it, and what it gave out, before the loop.
  std::unique_ptr<Network> attach(const Host& host, SimLoop& loop);

  /// A machine that loses power forgets its connections without a word.
  void set_powered(const Host& host, bool powered);
  /// Each affects one direction only.
  void set_cut(const Host& from, const Host& to, bool cut) { links_[{from, to}].cut = cut; }
  void set_delay(const Host& from, const Host& to, Micros most) { links_[{from, to}].delay = most; }
  void hold_frames(FrameFilter filter) { filter_ = std::move(filter); }
  /// Ends every cut, delay and hold.
  void mend();

  /// Each hits `percent` of the open connections between two machines, losing what is in flight.
  /// A reset tells both ends; a black hole swallows everything from then on, for ever.
  void reset_connections(const Host& one, const Host& other, int percent = 100);
  void black_hole_connections(const Host& one, const Host& other, int percent = 100);

  /// What a connection takes in before unsent_bytes() rises.
  std::size_t socket_buffer_bytes = 64 * kibibyte;

 private:
  class Attachment;
  class Socket;
  class Stream;
  struct Link {
    bool cut = false;
    Micros delay{};
  };
  struct Machine {
    bool powered = true;
    int boots = 0;
  };
  struct Acceptor {
    SimLoop* loop = nullptr;
    Callback<std::unique_ptr<Connection>> on_accept;
  };

  std::vector<std::shared_ptr<Socket>> sockets_between(const Host& one, const Host& other,
                                                       int percent);

  Scheduler& scheduler_;
  std::map<Host, Machine> machines_;
  std::map<std::pair<Host, Host>, Link> links_;
  std::map<Endpoint, std::weak_ptr<Acceptor>> acceptors_;
  std::vector<std::weak_ptr<Socket>> dialled_;
  FrameFilter filter_;
};

}  // namespace regent::sim
