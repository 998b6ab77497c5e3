#include "cluster/broker/control/local_pipe.h"

#include <deque>

namespace regent {
namespace {

/// One direction of the pipe.
struct Inbox {
  std::deque<Bytes> frames;
  std::shared_ptr<Connection::Handlers> handlers;  ///< Null before start() and after the end.
  bool delivering = false;
  bool paused = false;
  bool sender_gone = false;
};

/// Delivers one frame per loop turn, so that a burst of requests does not hold up the loop.
void deliver_next(EventLoop& loop, const std::shared_ptr<Inbox>& inbox) {
  if (std::exchange(inbox->delivering, true)) return;
  loop.post([&loop, inbox] {
    inbox->delivering = false;
    const auto handlers = inbox->handlers;  // A copy: a handler may replace or destroy them.
    if (handlers == nullptr || inbox->paused) return;
    if (!inbox->frames.empty()) {
      Bytes frame = std::move(inbox->frames.front());
      inbox->frames.pop_front();
      handlers->on_frame(std::move(frame));
      if (!inbox->frames.empty() || inbox->sender_gone) deliver_next(loop, inbox);
    } else if (inbox->sender_gone) {
      inbox->handlers.reset();
      handlers->on_close(CloseReason::closed);
    }
  });
}

class PipeEnd : public Connection {
 public:
  PipeEnd(EventLoop& loop, std::shared_ptr<Inbox> mine, std::shared_ptr<Inbox> theirs)
      : loop_(loop), mine_(std::move(mine)), theirs_(std::move(theirs)) {}

  ~PipeEnd() override {
    mine_->handlers.reset();
    theirs_->sender_gone = true;
    deliver_next(loop_, theirs_);
  }

  void start(Handlers handlers) override {
    mine_->handlers = std::make_shared<Handlers>(std::move(handlers));
    deliver_next(loop_, mine_);
  }
  void send(Bytes frame) override {
    theirs_->frames.push_back(std::move(frame));
    deliver_next(loop_, theirs_);
  }
  void set_paused(bool paused) override {
    mine_->paused = paused;
    deliver_next(loop_, mine_);
  }
  std::size_t unsent_bytes() const override { return 0; }
  void set_frame_limit(std::size_t /*bytes*/) override {}
  std::string remote() const override { return "this broker"; }

 private:
  EventLoop& loop_;
  std::shared_ptr<Inbox> mine_;
  std::shared_ptr<Inbox> theirs_;
};

}  // namespace

std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> make_local_pipe(
    EventLoop& loop) {
  const auto one = std::make_shared<Inbox>();
  const auto other = std::make_shared<Inbox>();
  return {std::make_unique<PipeEnd>(loop, one, other), std::make_unique<PipeEnd>(loop, other, one)};
}

}  // namespace regent
