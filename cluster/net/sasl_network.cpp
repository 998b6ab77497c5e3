#include "cluster/net/sasl_network.h"

#include "cluster/base/logging.h"
#include "cluster/security/sasl_client.h"
#include "cluster/wire/sasl.h"

namespace regent {
namespace {

/// A connection that holds back its owner's frames and settings until the SASL login is done.
class LoggingIn final : public Connection {
 public:
  LoggingIn(std::unique_ptr<Connection> inner, const Login& login)
      : inner_(std::move(inner)), client_(login) {
    inner_->set_frame_limit(wire::login_frame_limit);
    inner_->send(client_->first_request());
  }

  void start(Handlers handlers) override {
    if (!client_) return inner_->start(std::move(handlers));
    handlers_ = std::move(handlers);
    inner_->start({.on_frame = [this](const Bytes& frame) { take(frame); },
                   .on_close = [this](CloseReason reason) { give_up(reason); }});
  }

  void send_pieces(std::vector<Bytes> pieces) override {
    client_ ? Connection::send_pieces(std::move(pieces)) : inner_->send_pieces(std::move(pieces));
  }
  void send(Bytes frame) override {
    if (!client_) return inner_->send(std::move(frame));
    queued_bytes_ += frame.size();
    queued_.push_back(std::move(frame));
  }

  std::size_t unsent_bytes() const override { return queued_bytes_ + inner_->unsent_bytes(); }

  void set_paused(bool paused) override {
    paused_ = paused;
    if (!client_) inner_->set_paused(paused);
  }

  void set_frame_limit(std::size_t bytes) override {
    frame_limit_ = bytes;
    if (!client_) inner_->set_frame_limit(bytes);
  }

  std::string remote() const override { return inner_->remote(); }

 private:
  void take(ByteView frame) {
    Result<std::optional<Bytes>> next = client_->take_response(frame);
    if (!next) {
      log_sparingly(
          fmt::format("cannot talk to the broker at {}: {}", remote(), next.error().message));
      return give_up(CloseReason::closed);
    }
    if (*next) return inner_->send(std::move(**next));
    client_.reset();
    inner_->set_frame_limit(frame_limit_);
    inner_->set_paused(paused_);
    inner_->start(std::move(handlers_));
    queued_bytes_ = 0;
    for (Bytes& held : std::exchange(queued_, {})) inner_->send(std::move(held));
  }

  void give_up(CloseReason reason) {
    inner_->start({});
    if (const auto on_close = std::exchange(handlers_, {}).on_close) on_close(reason);
  }

  std::unique_ptr<Connection> inner_;
  std::optional<SaslClient> client_;  ///< Set only until the login is done.
  Handlers handlers_;
  std::vector<Bytes> queued_;
  std::size_t queued_bytes_ = 0;
  std::size_t frame_limit_ = default_frame_limit;
  bool paused_ = false;
};

}  // namespace

std::unique_ptr<Connection> SaslNetwork::connect(const Endpoint& endpoint) {
  return std::make_unique<LoggingIn>(inner_.connect(endpoint), login_);
}

}  // namespace regent
