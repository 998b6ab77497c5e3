#include "cluster/net/framed_connection.h"

#include <utility>

#include "cluster/loop/turns.h"
#include "cluster/net/frame_reader.h"
#include "cluster/net/frame_writer.h"

namespace regent {

/// A connection's state. Pending reads and writes share it, so it outlives its Handle.
class ConnectionFactory::Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(ConnectionFactory& factory, std::unique_ptr<Stream> stream)
      : factory_(factory), stream_(std::move(stream)) {}

  void open() {
    stream_->open([self = shared_from_this()](std::optional<CloseReason> failure) {
      if (failure) self->close(*failure);
      self->opened_ = !failure;
      self->advance();
    });
  }

  void start(Connection::Handlers handlers) {
    if (reported_) return;
    handlers_ = std::make_shared<Connection::Handlers>(std::move(handlers));
    advance_soon();
  }

  void send(std::span<Bytes> pieces) {
    if (closed_ || write_ended_) return;
    writer_.add(pieces);
    // Defer the write, so that the frames of one turn of the loop share a system call.
    if (!writing_) advance_soon();
  }

  void set_paused(bool paused) {
    if (std::exchange(paused_, paused) != paused) advance_soon();
  }

  void abandon() {
    abandoned_ = true;
    handlers_.reset();
    if (!opened_ || closed_) return close(CloseReason::closed);
    delivering_ = true;
    ++factory_.delivering_;
    // The pending read or write keeps the channel alive.
    linger_ = factory_.loop_.after(linger, [this] { close(CloseReason::closed); });
    advance();
  }

  void set_frame_limit(std::size_t bytes) { frame_limit_ = bytes; }
  std::size_t unsent_bytes() const { return closed_ || write_ended_ ? 0 : writer_.size(); }
  const Stream& stream() const { return *stream_; }
  std::size_t partial_bytes() const { return reader_.held_bytes(); }
  void abort() { close(CloseReason::closed); }

 private:
  void advance_soon() {
    if (std::exchange(advance_posted_, true)) return;
    factory_.loop_.post([self = shared_from_this()] {
      self->advance_posted_ = self->turn_used_ = false;
      self->advance();
    });
  }

  /// Does whatever the state allows. Only here and in wrote() do handlers run.
  void advance() {
    deliver_frames();
    if (opened_ && !closed_) write();
    const std::size_t held = reader_.held_bytes();
    if (opened_ && !closed_) read();
    if (const auto handlers = handlers_;
        handlers && handlers->on_partial && reader_.held_bytes() > held) {
      handlers->on_partial();
    }
    if (has_ended()) close(CloseReason::closed);
    if (closed_ && handlers_) {
      reported_ = true;
      const auto handlers = std::exchange(handlers_, nullptr);
      if (handlers->on_close) handlers->on_close(*closed_);
    }
  }

  void deliver_frames() {
    for (Turn turn(factory_.loop_); handlers_ && !paused_ && !closed_ && !turn_used_;) {
      if (next_is_too_large()) return close(CloseReason::frame_too_large);
      if (!reader_.has_frame()) return;
      const auto handlers = handlers_;  // The handler may replace them.
      Bytes frame = reader_.take();
      if (handlers->on_frame) handlers->on_frame(std::move(frame));
      // One read can bring many frames that each take long, as when their records make folders.
      turn_used_ = turn.is_over();
      if (turn_used_) advance_soon();
    }
  }

  bool next_is_too_large() const { return reader_.next_size().value_or(0) > frame_limit_; }

  /// What the other side sent before it left is delivered first. But an owner that has paused may
  /// be waiting for on_drained, which a failed write will never bring.
  bool has_ended() const {
    if (abandoned_) return read_ended_ && write_ended_;
    return (read_ended_ && !reader_.has_frame()) || (write_ended_ && paused_);
  }

  void read() {
    if (reading_ || read_ended_) return;
    // Closing with input unread would reset the connection and could discard our last frames.
    if (abandoned_) {
      reader_ = {};
    } else if (!handlers_ || next_is_too_large() || reader_.has_frame()) {
      return;
    }
    // While paused it reads only until a frame begins, which lets it notice a close.
    const std::span<char> space = paused_ && !abandoned_ && reader_.next_size()
                                      ? std::span<char>()
                                      : reader_.space([this] { return stream_->available(); });
    if (space.empty()) return;
    reading_ = true;
    stream_->read_some(space, [self = shared_from_this()](std::size_t bytes) {
      self->reading_ = false;
      self->read_ended_ = bytes == 0;
      self->reader_.filled(bytes);
      self->advance();
    });
  }

  void write() {
    if (writing_) return;
    if (write_ended_ || writer_.size() == 0) {
      if (abandoned_ && !std::exchange(write_ended_, true)) stream_->finish_writing();
      return stop_delivering();
    }
    writing_ = true;
    stream_->write_some(writer_.next_pieces(),
                        [self = shared_from_this()](std::size_t bytes) { self->wrote(bytes); });
  }

  void wrote(std::size_t bytes) {
    writing_ = false;
    write_ended_ = bytes == 0;
    writer_.written(bytes);
    if (const auto handlers = handlers_;
        handlers && handlers->on_drained && !closed_ && writer_.size() == 0) {
      handlers->on_drained();
    }
    advance();
  }

  void close(CloseReason reason) {
    if (closed_) return;
    closed_ = reason;
    stream_->close();
    stop_delivering();
    linger_.reset();
  }

  void stop_delivering() {
    if (std::exchange(delivering_, false)) --factory_.delivering_;
  }

  ConnectionFactory& factory_;
  std::unique_ptr<Stream> stream_;
  std::shared_ptr<Connection::Handlers> handlers_;
  FrameReader reader_;
  FrameWriter writer_;
  std::size_t frame_limit_ = Connection::default_frame_limit;
  Timer linger_;

  bool opened_ = false;
  bool paused_ = false;
  bool advance_posted_ = false;
  bool turn_used_ = false;  ///< Further frames wait for the posted advance().
  bool reading_ = false;
  bool writing_ = false;
  bool read_ended_ = false;
  bool write_ended_ = false;
  std::optional<CloseReason> closed_;
  bool reported_ = false;   ///< on_close has run.
  bool abandoned_ = false;  ///< The Handle is gone.
  bool delivering_ = false;
};

class ConnectionFactory::Handle final : public Connection {
 public:
  explicit Handle(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}
  ~Handle() override { channel_->abandon(); }

  void start(Handlers handlers) override { channel_->start(std::move(handlers)); }
  void send(Bytes frame) override { channel_->send({&frame, 1}); }
  void send_pieces(std::vector<Bytes> pieces) override { channel_->send(pieces); }
  std::size_t unsent_bytes() const override { return channel_->unsent_bytes(); }
  void set_paused(bool paused) override { channel_->set_paused(paused); }
  void set_frame_limit(std::size_t bytes) override { channel_->set_frame_limit(bytes); }
  std::string remote() const override { return channel_->stream().remote(); }
  std::optional<std::string> certified_name() const override {
    return channel_->stream().certified_name();
  }
  std::size_t partial_bytes() const override { return channel_->partial_bytes(); }
  void abort() override { channel_->abort(); }

 private:
  std::shared_ptr<Channel> channel_;
};

std::unique_ptr<Connection> ConnectionFactory::over(std::unique_ptr<Stream> stream) {
  auto channel = std::make_shared<Channel>(*this, std::move(stream));
  channel->open();
  return std::make_unique<Handle>(std::move(channel));
}

}  // namespace regent
