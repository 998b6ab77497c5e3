#include "cluster/broker/kafka/client_connection.h"

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/dispatch.h"

namespace regent {
namespace {

// A client that sends faster than it reads is made to wait, rather than fill our memory.
constexpr std::size_t most_open_requests = 64;
constexpr std::size_t most_held_bytes = 8 * mebibyte;

}  // namespace

ClientConnection::ClientConnection(KafkaServices& services, std::unique_ptr<Connection> connection,
                                   Task on_closed)
    : services_(services),
      connection_(std::move(connection)),
      on_closed_(std::move(on_closed)),
      principal_{"client@" + connection_->remote()},
      answering_(services.context.loop, [this] { send_answers(); }) {
  connection_->start({.on_frame = [this](Bytes frame) { on_frame(std::move(frame)); },
                      .on_close = [this](CloseReason) { std::exchange(on_closed_, {})(); },
                      .on_drained = [this] { apply_backpressure(); }});
}

void ClientConnection::on_frame(Bytes frame) {
  Result<wire::RequestHeader> header = wire::decode_request_header(frame);
  Exchange& exchange =
      exchanges_.emplace_back(std::move(frame), header ? std::move(*header) : wire::RequestHeader{},
                              principal_, refusals_, answering_);
  const Status handled = header ? dispatch(services_, exchange) : header.error();
  if (!handled) {
    log_warning("closing the connection from {}: {}", connection_->remote(),
                handled.error().message);
    exchange.hang_up();
  }
  Bytes().swap(exchange.frame);  // Its records are in the log by now.
  hanging_up_ = exchange.outcome_ == Exchange::Outcome::hang_up;
  apply_backpressure();
}

void ClientConnection::send_answers() {
  while (!exchanges_.empty() && exchanges_.front().is_finished()) {
    Exchange& exchange = exchanges_.front();
    if (exchange.outcome_ == Exchange::Outcome::hang_up) return std::exchange(on_closed_, {})();
    if (exchange.outcome_ == Exchange::Outcome::respond) {
      connection_->send(std::move(exchange.response_));
    }
    exchanges_.pop_front();
  }
  apply_backpressure();
}

void ClientConnection::apply_backpressure() {
  std::size_t held = connection_->unsent_bytes();
  for (const Exchange& exchange : exchanges_) held += exchange.response_.size();
  const bool pause =
      hanging_up_ || exchanges_.size() >= most_open_requests || held >= most_held_bytes;
  if (std::exchange(paused_, pause) != pause) connection_->set_paused(pause);
}

}  // namespace regent
