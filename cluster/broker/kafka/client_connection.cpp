#include "cluster/broker/kafka/client_connection.h"

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/dispatch.h"

namespace regent {
namespace {

// A client that sends faster than it reads is made to wait, rather than fill our memory.
constexpr std::size_t most_open_requests = 64;
constexpr std::size_t most_held_bytes = 8 * mebibyte;
/// The estimated memory of a decoded, waiting request, as a multiple of its frame's size.
constexpr std::size_t waiting_weight = 8;

}  // namespace

ClientConnection::ClientConnection(KafkaServices& services, Connection& connection, Caller caller,
                                   Handlers handlers)
    : services_(services),
      connection_(connection),
      caller_(std::move(caller)),
      handlers_(std::move(handlers)),
      answering_(services.context.loop, [this] { send_answers(); }) {}

void ClientConnection::on_frame(Bytes frame) {
  Result<wire::RequestHeader> header = wire::decode_request_header(frame);
  Exchange& exchange =
      exchanges_.emplace_back(std::move(frame), header ? std::move(*header) : wire::RequestHeader{},
                              caller_, refusals_, services_.memory, answering_);
  const Status handled = header ? dispatch(services_, exchange) : header.error();
  if (!handled) {
    log_sparingly(fmt::format("closing the connection from {}: {}", connection_.remote(),
                              handled.error().message));
    exchange.hang_up();
  }
  // A produce is exempt: its records are in the log by now, or it has declared its own memory.
  if (!exchange.is_finished() && exchange.header.key != wire::ApiKey::produce) {
    exchange.memory_.set(waiting_weight * exchange.frame.size());
  }
  if (!exchange.working_) Bytes().swap(exchange.frame);
  hanging_up_ = exchange.outcome_ == Exchange::Outcome::hang_up;
  apply_backpressure();
}

void ClientConnection::send_answers() {
  while (!exchanges_.empty() && exchanges_.front().is_finished()) {
    Exchange& exchange = exchanges_.front();
    if (exchange.outcome_ == Exchange::Outcome::hang_up) return Task(handlers_.on_hang_up)();
    exchange.count_answer(services_.context.loop.now());
    if (exchange.outcome_ == Exchange::Outcome::respond) {
      connection_.send_pieces(std::move(exchange.response_));
    }
    exchanges_.pop_front();
  }
  apply_backpressure();
  Task(handlers_.on_answered)();
}

std::size_t ClientConnection::held_bytes() const {
  std::size_t held = 0;
  for (const Exchange& exchange : exchanges_) held += exchange.memory_.bytes();
  return held;
}

void ClientConnection::apply_backpressure() {
  const bool working = !exchanges_.empty() && exchanges_.back().working_;
  const bool pause = hanging_up_ || working || exchanges_.size() >= most_open_requests ||
                     connection_.unsent_bytes() + held_bytes() >= most_held_bytes;
  if (std::exchange(paused_, pause) != pause) connection_.set_paused(pause);
}

}  // namespace regent
