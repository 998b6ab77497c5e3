#include "cluster/broker/incoming_connection.h"

#include "cluster/base/logging.h"
#include "cluster/base/readable.h"
#include "cluster/wire/sasl.h"

namespace regent {
namespace {

/// The time allowed for the TLS handshake and the login together.
constexpr Duration longest_login = 10s;
/// Kafka's connection.failed.authentication.delay.ms, which slows guessing.
constexpr Duration failed_login_delay = 100ms;

}  // namespace

IncomingConnection::IncomingConnection(KafkaServices& services, const ServedListener& listener,
                                       std::unique_ptr<Connection> connection, Handlers handlers)
    : services_(services),
      listener_(listener),
      limits_(services.context.config.limits),
      connection_(std::move(connection)),
      handlers_(std::move(handlers)),
      host_(connection_->remote().substr(0, connection_->remote().rfind(':'))),
      arrived_(services.context.awake),
      last_active_(arrived_),
      in_transit_(services.memory) {
  if (!listener.accounts.mechanisms().empty()) login_.emplace(services.context, listener.accounts);
  connection_->set_frame_limit(login_ ? wire::login_frame_limit : limits_.request_bytes);
  const auto on_close = [this](CloseReason reason) {
    if (reason == CloseReason::frame_too_large) {
      expel(is_client() ? "a request is larger than socket.request.max.bytes"
                        : "its first bytes are no Kafka request, or too large a one; check its "
                          "security.protocol");
    }
    // With acks=0 a producer may hang up at once, and its records must still be appended.
    has_hung_up_ = true;
    if (!client_ || !client_->has_records_to_append()) leave();
  };
  const auto on_drained = [this] {
    account();
    if (client_) client_->apply_backpressure();
  };
  const auto on_partial = [this] {
    account();
    Task(handlers_.on_grown)();
  };
  connection_->start(
      {[this](Bytes frame) { on_frame(std::move(frame)); }, on_close, on_drained, on_partial});
}

void IncomingConnection::account() {
  in_transit_.set(connection_->partial_bytes() + connection_->unsent_bytes());
}

std::size_t IncomingConnection::held_bytes() const {
  return in_transit_.bytes() + (client_ ? client_->held_bytes() : 0);
}

void IncomingConnection::on_frame(Bytes frame) {
  last_active_ = services_.context.awake;
  receiving_since_.reset();
  if (login_ && !login_->user()) return continue_login(frame);
  if (!client_) return identify(std::move(frame));
  if (const std::optional<peer::ActFor> other = peer::decode_act_for(frame)) {
    if (!client_->act_for(*other)) refuse("only a broker may act for another user");
    return;
  }
  client_->on_frame(std::move(frame));
  account();
  Task(handlers_.on_grown)();
}

void IncomingConnection::continue_login(ByteView frame) {
  KafkaLogin::Step step = login_->take(frame);
  if (!step.refusal) {
    if (login_->user()) connection_->set_frame_limit(limits_.request_bytes);
    return connection_->send(*std::move(step.reply));
  }
  connection_->set_paused(true);
  parting_ = services_.context.loop.after(failed_login_delay, [this, step = std::move(step)] {
    if (step.reply) connection_->send(*step.reply);
    refuse(*step.refusal);
  });
}

void IncomingConnection::identify(Bytes frame) {
  const Accounts& accounts = listener_.accounts;
  const std::optional<std::string> user = login_ ? login_->user() : connection_->certified_name();
  const Role role = accounts.role_of(user);
  const std::string name = accounts.has_users() ? user.value_or(anonymous_name) : "client";
  if (peer::is_hello(frame)) {
    if (!listener_.is_inter_broker) {
      return refuse(fmt::format("it acts as a broker, and {} is not inter.broker.listener.name",
                                listener_.name));
    }
    if (role != Role::broker) {
      return refuse(fmt::format(
          "it acts as a broker; if it is one, add User:{} to regent.broker.users", name));
    }
    std::optional<peer::Hello> hello = peer::decode_hello(frame);
    if (!hello) return refuse("its greeting cannot be read");
    connection_->set_frame_limit(Connection::default_frame_limit);
    connection_->start({[](const Bytes&) {}, [](CloseReason) {}});
    const auto hand_over = handlers_.on_peer;
    return hand_over(*std::move(hello), std::move(connection_));
  }
  if (const std::optional<std::string> refusal = handlers_.admit_client()) return refuse(*refusal);
  const auto on_answered = [this] {
    if (has_hung_up_ && !client_->has_records_to_append()) return leave();
    last_active_ = services_.context.awake;
    account();
    Task(handlers_.on_grown)();
  };
  const BrokerContext& context = services_.context;
  Caller caller{
      {name + '@' + connection_->remote(), is_super_user(role)},
      role,
      user.value_or(anonymous_name),
      host_,
      listener_,
      {role, user.value_or(anonymous_name), host_, context.metadata.acls, context.authorizer}};
  client_.emplace(services_, *connection_, std::move(caller),
                  ClientConnection::Handlers{on_answered, handlers_.on_gone});
  on_frame(std::move(frame));
}

bool IncomingConnection::is_unknown() const {
  if (login_) return !login_->user();
  return listener_.needs_login && !connection_->certified_name();
}

std::optional<std::string> IncomingConnection::close_reason() {
  const AwakeTime now = services_.context.awake;
  if (!client_ && now - arrived_ > longest_login && is_unknown()) {
    return fmt::format("it has not logged in within {}", format_duration(longest_login));
  }
  if (now - last_active_ > limits_.idle_time) return "";
  account();
  if (connection_->partial_bytes() == 0 || (client_ && client_->is_paused())) {
    receiving_since_.reset();
  } else if (!receiving_since_) {
    receiving_since_ = now;
  } else if (now - *receiving_since_ >= limits_.receive_time) {
    return "a request has not arrived whole within regent.request.receive.timeout.ms";
  }
  return std::nullopt;
}

void IncomingConnection::refuse(std::string_view why) {
  log_sparingly(fmt::format("closing the connection from {}: {}", connection_->remote(), why));
  leave();
}

void IncomingConnection::expel(std::string_view why) {
  if (!why.empty()) {
    log_sparingly(fmt::format("closing the connection from {}: {}", connection_->remote(), why));
  }
  connection_->abort();
}

}  // namespace regent
