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
/// A waiting request sees a raised or removed quota this soon.
constexpr Duration quota_recheck = 1s;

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
  if (!header) return refuse(exchange, header.error());
  serve_after_tick(exchange);
}

// Many large requests at once must not keep the loop from its heartbeats either.
void ClientConnection::serve_after_tick(Exchange& exchange) {
  const BrokerContext& context = services_.context;
  if (context.loop.now() - context.last_tick < 2 * tick_interval) {
    return serve_within_quota(exchange, std::nullopt);
  }
  put_off(exchange, 1ms, [this, &exchange] { serve_after_tick(exchange); });
}

void ClientConnection::put_off(Exchange& exchange, Duration pause, Task resume) {
  exchange.keep_working(0);
  apply_backpressure();
  put_off_ = services_.context.loop.after(pause, [&exchange, then = std::move(resume)] {
    exchange.working_ = false;
    exchange.memory_.set(0);
    then();
  });
}

// Waiting before the request, rather than after the last one, also slows a client that reconnects.
// The wait is fixed on arrival, so that clients who share a quota take turns.
void ClientConnection::serve_within_quota(Exchange& exchange, std::optional<Instant> latest) {
  const bool produces = exchange.header.key == wire::ApiKey::produce;
  if (!produces && exchange.header.key != wire::ApiKey::fetch) return serve(exchange);
  BrokerContext& context = services_.context;
  exchange.quota =
      byte_quota_for(context.metadata.quotas, produces ? producer_rate_key : consumer_rate_key,
                     caller_.user, exchange.header.client_id.value_or(""));
  if (!exchange.quota) return serve(exchange);
  const Instant now = context.loop.now();
  const Instant due = std::min(now + services_.quotas.wait_for(*exchange.quota, now),
                               latest.value_or(Instant::max()));
  if (due <= now) return serve(exchange);
  put_off(exchange, std::min(std::chrono::ceil<Duration>(due - now), quota_recheck),
          [this, &exchange, due] { serve_within_quota(exchange, due); });
}

void ClientConnection::refuse(Exchange& exchange, const Error& why) {
  log_sparingly(
      fmt::format("closing the connection from {}: {}", connection_.remote(), why.message));
  exchange.hang_up();
  hanging_up_ = true;
  apply_backpressure();
}

void ClientConnection::serve(Exchange& exchange) {
  const std::size_t frame_bytes = exchange.frame.size();
  if (const Status handled = dispatch(services_, exchange); !handled) {
    return refuse(exchange, handled.error());
  }
  // A produce is exempt: its records are in the log by now, or it has declared its own memory.
  if (!exchange.is_finished() && exchange.header.key != wire::ApiKey::produce) {
    exchange.memory_.set(std::max(exchange.memory_.bytes(), waiting_weight * frame_bytes));
  }
  if (!exchange.working_) Bytes().swap(exchange.frame);
  hanging_up_ = exchange.outcome_ == Exchange::Outcome::hang_up;
  apply_backpressure();
}

bool ClientConnection::act_for(const peer::ActFor& other) {
  if (caller_.role != Role::broker || !caller_.listener.is_inter_broker) return false;
  const BrokerContext& context = services_.context;
  caller_.principal = {other.user + '@' + other.host};
  caller_.role = Role::application;
  caller_.user = other.user;
  caller_.host = other.host;
  caller_.permissions = {caller_.role, other.user, other.host, context.metadata.acls,
                         context.authorizer};
  return true;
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

bool ClientConnection::has_records_to_append() const {
  if (exchanges_.empty()) return false;
  const Exchange& last = exchanges_.back();
  // A client that gave up waiting for its quota sends again, and must not be charged twice.
  const bool waits_for_quota = last.quota && last.pending == nullptr;
  return last.working_ && last.header.key == wire::ApiKey::produce && !waits_for_quota;
}

void ClientConnection::apply_backpressure() {
  const bool working = !exchanges_.empty() && exchanges_.back().working_;
  const bool pause = hanging_up_ || working || exchanges_.size() >= most_open_requests ||
                     connection_.unsent_bytes() + held_bytes() >= most_held_bytes;
  if (std::exchange(paused_, pause) != pause) connection_.set_paused(pause);
}

}  // namespace regent
