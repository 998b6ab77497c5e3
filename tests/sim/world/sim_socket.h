#pragma once

#include <deque>
#include <optional>

#include "tests/sim/world/sim_network.h"

namespace regent::sim {

/// One end of a connection, as its machine's kernel holds it. It outlives the process's Connection
/// for as long as it has something to send.
class SimNetwork::Socket : public std::enable_shared_from_this<Socket> {
 public:
  Socket(SimNetwork& network, const Host& local, const Host& remote, SimLoop& loop);

  // For the process.
  void dial(const Endpoint& endpoint);
  void start(Connection::Handlers handlers);
  void send(Bytes frame);
  void set_paused(bool paused);
  std::size_t unsent_bytes() const;
  void release();

  // For faults.
  void reset();
  void black_hole();
  bool is_open() const { return connected_ && !ended_ && loop_ != nullptr; }

  const Host local_host;
  const Host remote_host;
  std::size_t frame_limit = Connection::default_frame_limit;

 private:
  struct Segment {
    Micros arrival;
    std::optional<Bytes> frame;  ///< None closes the stream.
  };

  /// False once its machine has lost power.
  bool exists() const { return machine_.powered && machine_.boots == boot_; }
  Micros travel_time();
  void later(Micros delay, void (Socket::*action)());
  void try_to_connect();
  void offer_to_acceptor();
  void enqueue(std::optional<Bytes> frame);
  void transmit_soon();
  void transmit();
  void end(CloseReason reason);
  void wake_process();
  void hand_to_process();
  void note_read(std::size_t bytes);

  SimNetwork& network_;
  const Machine& machine_;
  const Machine& remote_machine_;
  const Link& link_out_;
  const Link& link_back_;
  const int boot_;
  SimLoop* loop_;  ///< Null once the process has let go.
  Endpoint dialling_;
  std::weak_ptr<Socket> peer_;
  std::weak_ptr<Acceptor> acceptor_;
  std::shared_ptr<Connection::Handlers> handlers_;

  std::deque<Segment> outgoing_;
  std::deque<Bytes> incoming_;
  std::size_t unread_by_peer_ = 0;
  std::optional<CloseReason> ended_;
  bool connected_ = false;
  bool transmitting_ = false;
  bool swallowed_ = false;
  bool paused_ = false;
  bool waking_ = false;
  bool drained_ = false;
};

/// The process's handle on a socket.
class SimNetwork::Stream final : public Connection {
 public:
  explicit Stream(std::shared_ptr<Socket> socket) : socket_(std::move(socket)) {}
  ~Stream() override { socket_->release(); }

  void start(Handlers handlers) override { socket_->start(std::move(handlers)); }
  void send(Bytes frame) override { socket_->send(std::move(frame)); }
  std::size_t unsent_bytes() const override { return socket_->unsent_bytes(); }
  void set_paused(bool paused) override { socket_->set_paused(paused); }
  void set_frame_limit(std::size_t bytes) override { socket_->frame_limit = bytes; }
  std::string remote() const override { return socket_->remote_host; }

 private:
  std::shared_ptr<Socket> socket_;
};

}  // namespace regent::sim
