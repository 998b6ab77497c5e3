#include "cluster/broker/control/controller_link.h"

#include "cluster/base/text.h"
#include "cluster/broker/control/store_errors.h"
#include "cluster/controller/access.h"
#include "cluster/security/accounts.h"

namespace regent {
namespace {

/// Long enough to ride out a change of controller, and short enough to count as failing quickly.
constexpr Duration wait_for_controller = 2s;
/// A longer frame is decoded beside the loop.
constexpr std::size_t longest_decoded_at_once = 256 * kibibyte;

/// A pause no longer than this cannot have cost a broker its roles.
Duration unnoticed_pause(const BrokerSettings& settings) {
  return std::min(settings.session_timeout / 3, settings.freeze_timeout / 2);
}

/// Nobody else may lock out, or try to pass for, a user whom the broker's files name.
Status check_reserved_users(const BrokerContext& context, const AdminRequest& request,
                            const Principal& by) {
  const auto* change = std::get_if<AlterUsers>(&request);
  if (change == nullptr || by.is_super_user) return {};
  std::vector<CredentialId> named = change->remove;
  for (const SaltedCredential& credential : change->set) named.push_back(credential.id());
  for (const CredentialId& id : named) {
    for (const ServedListener& listener : context.listeners) {
      const Accounts& accounts = listener.accounts;
      if (accounts.has_users() &&
          (accounts.knows(id.user) || is_super_user(accounts.role_of(id.user)))) {
        return fail(ErrorCode::not_authorized,
                    "{} is a super user, a broker or in the JAAS configuration, so only a super "
                    "user may change its credentials.",
                    printable(id.user));
      }
    }
  }
  return {};
}

}  // namespace

ControllerLink::ControllerLink(BrokerContext& context, Handlers handlers)
    : context_(context),
      handlers_(std::move(handlers)),
      reporting_(context.loop, [this] { send_reports(); }) {}

std::optional<BrokerId> ControllerLink::controller() const {
  return admitted_ ? std::optional(seat_.holder->broker) : std::nullopt;
}

bool ControllerLink::is_heard() const {
  const BrokerSettings& settings = context_.settings;
  return !refused_ && !is_frozen() &&
         silence_ < std::max(settings.session_timeout / 3,
                             settings.heartbeat_interval + 2 * tick_interval);
}

bool ControllerLink::is_frozen() const {
  return seat_.holder && context_.frozen.contains(seat_.holder->broker) &&
         silence_ > context_.settings.freeze_timeout;
}

bool ControllerLink::is_in_touch() const {
  const Duration too_long = unnoticed_pause(context_.settings);
  const Instant now = context_.loop.now();
  if (!admitted_ || !is_heard() || !is_listening()) return false;
  if (now - context_.last_tick > tick_interval + too_long || now < dazed_until_) return false;
  if (silence_ + tick_interval >= context_.settings.freeze_timeout) return false;
  if (controller() != context_.self()) return true;
  // A controller always hears itself, and learns of a successor from the store.
  const StoreHealth store = context_.store.health();
  return store.reachable && store.latency_ms.value_or(0ms) < too_long;
}

bool ControllerLink::is_left_behind() const {
  // A controller that refuses connections is dead, and has changed nothing since.
  return !refused_ && silence_ > 2 * context_.settings.session_timeout &&
         context_.store.health().reachable;
}

void ControllerLink::follow(const Seat& seat) {
  seat_ = seat;
  silence_ = 0ms;
  refused_ = false;
  redial_delay_.reset();
  connect();
}

void ControllerLink::withhold(bool withheld) {
  if (std::exchange(withheld_, withheld) != withheld) follow(Seat(seat_));
}

void ControllerLink::announce_stopping() {
  stopping_ = true;
  ping();
}

void ControllerLink::set_applying(bool applying) {
  applying_ = applying;
  if (connection_ != nullptr) connection_->set_paused(!is_listening());
}

void ControllerLink::connect() {
  end_session();
  if (!seat_.holder || withheld_) return;
  const bool local = *seat_.holder == SeatHolder{context_.self(), context_.config.advertised};
  connection_ =
      local ? handlers_.connect_locally() : context_.network.connect(seat_.holder->endpoint);
  connection_->set_frame_limit(peer::frame_limit);
  connection_->start({.on_frame = [this](Bytes frame) { on_frame(std::move(frame)); },
                      .on_close = [this](CloseReason reason) { on_close(reason); }});
  Registration registration = handlers_.registration();
  if (stopping_) registration.broker.liveness = Liveness::stopping;
  connection_->send(peer::encode_hello(
      peer::Register{seat_.epoch, seat_.holder->broker, std::move(registration)}));
}

void ControllerLink::end_session() {
  connection_.reset();
  redial_timer_.reset();
  session_.reset();
  admitted_ = applying_ = decoding_ = false;
  connection_idle_ = 0ms;
  barriers_.clear();
  std::erase_if(reports_,
                [](const Report& it) { return !std::holds_alternative<SetAsideReport>(it); });
  fail_calls([](const Call& call) { return call.unsent.empty(); },
             fail(ErrorCode::outcome_unknown,
                  "The controller went away before it answered; the change may or may not have "
                  "been made."));
}

void ControllerLink::on_close(CloseReason reason) {
  end_session();
  redial_timer_ = context_.loop.after(redial_delay_.take(), [this] { connect(); });
  context_.departures.note_closed(seat_.holder->broker, reason, context_.loop.now());
  refused_ = reason == CloseReason::refused;
  if (refused_) handlers_.on_suspicion(ChallengeCause::refused);
}

void ControllerLink::on_frame(Bytes frame) {
  if (frame.size() <= longest_decoded_at_once) {
    return take(peer::decode<peer::FromController>(frame));
  }
  decoding_ = true;
  connection_->set_paused(true);
  const auto message = std::make_shared<std::optional<peer::FromController>>();
  context_.loop.compute(
      [message, bytes = std::move(frame)] { *message = peer::decode<peer::FromController>(bytes); },
      session_.guard([this, message] {
        decoding_ = false;
        connection_->set_paused(!is_listening());
        take(std::move(*message));
      }));
}

void ControllerLink::take(std::optional<peer::FromController> message) {
  if (!message) return on_close(CloseReason::closed);
  context_.departures.settle(seat_.holder->broker);
  if (const auto* notice = std::get_if<peer::SeatNotice>(&*message)) {
    return handlers_.on_seat_notice(*notice);
  }
  silence_ = connection_idle_ = 0ms;
  refused_ = false;
  if (const auto* pong = std::get_if<peer::Ping>(&*message)) {
    if (pong->time) {
      // Add a tick, since `awake` may be about to advance and the time must not run ahead.
      const Duration awake = context_.awake + tick_interval;
      context_.agreed_time_at_waking = *pong->time - awake;
      context_.dating_time_at_waking = pong->disputed_time.value_or(*pong->time) - awake;
    }
    // An echo follows every change that was committed before it.
    if (admitted_) context_.has_current_metadata = true;
    if (auto barrier = barriers_.extract(pong->id)) barrier.mapped()();
  } else if (auto* update = std::get_if<peer::MetadataUpdate>(&*message)) {
    const bool admits = !std::exchange(admitted_, true);
    redial_delay_.reset();
    handlers_.on_metadata(std::move(*update));
    if (!admits) return;
    send_reports();
    send_calls();
  } else if (auto* answer = std::get_if<peer::AdminAnswer>(&*message)) {
    on_answer(std::move(*answer));
  } else {
    handlers_.on_refused(std::get<peer::Refusal>(*message).error);
  }
}

void ControllerLink::on_answer(peer::AdminAnswer answer) {
  const auto call = calls_.extract(answer.id);
  if (!call) return;
  call.mapped().done(answer.reply ? Result<AdminReply>(std::move(*answer.reply)) : answer.error);
}

void ControllerLink::tick() {
  const Instant now = context_.loop.now();
  const Duration timeout = context_.settings.session_timeout;
  if (now - context_.last_tick > tick_interval + unnoticed_pause(context_.settings)) {
    dazed_until_ = now + timeout;
  }
  const auto overdue = [&](const Call& call) {
    return !call.unsent.empty() && context_.awake - call.submitted >= wait_for_controller;
  };
  if (!calls_.empty() && !admitted_) {
    const StoreHealth store = context_.store.health();
    if (!store.reachable) {
      fail_calls([](const Call&) { return true; }, store_unavailable(store));
    }
    fail_calls(overdue,
               fail(ErrorCode::no_controller,
                    "Nothing was changed: broker {} has no controller just now.", context_.self()));
  }
  if (!seat_.holder || withheld_) return;

  if (is_listening() && !context_.stalled.contains(seat_.holder->broker)) {
    silence_ += tick_interval;
    connection_idle_ += tick_interval;
  }
  since_ping_ += tick_interval;
  if (connection_idle_ > timeout) connect();
  if (since_ping_ >= context_.settings.heartbeat_interval) ping();
  if (!is_heard())
    handlers_.on_suspicion(refused_ ? ChallengeCause::refused : ChallengeCause::silent);
}

void ControllerLink::ping() {
  if (connection_ == nullptr) return;
  since_ping_ = 0ms;
  connection_->send(peer::encode(
      peer::ToController{peer::Ping{++last_id_, stopping_, context_.loop.wall_time()}}));
}

void ControllerLink::after_barrier(Task done) {
  if (!admitted_) return;
  ping();
  barriers_[last_id_] = std::move(done);
}

void ControllerLink::report(Report report) {
  if (!admitted_ && !std::holds_alternative<SetAsideReport>(report)) return;
  reports_.push_back(std::move(report));
  reporting_.schedule();
}

void ControllerLink::send_reports() {
  if (!admitted_ || reports_.empty()) return;
  connection_->send(peer::encode(peer::ToController{peer::Reports{std::exchange(reports_, {})}}));
}

void ControllerLink::submit(AdminRequest request, const Principal& principal,
                            Callback<Result<AdminReply>> done) {
  const Status permitted = check_reserved_users(context_, request, principal);
  std::optional<Result<AdminReply>> answer = answer_below_level(context_.metadata, request);
  if (!permitted) answer = permitted.error();
  if (answer) {
    return context_.loop.post(
        lifetime_.guard([done = std::move(done), reply = *std::move(answer)] { done(reply); }));
  }
  const peer::ToController call = peer::AdminCall{++last_id_, principal, std::move(request)};
  Call& made = calls_[last_id_] = {peer::encode(call), context_.awake, std::move(done)};
  if (admitted_) connection_->send(std::exchange(made.unsent, {}));
}

void ControllerLink::send_calls() {
  if (!admitted_) return;
  for (auto& [id, call] : calls_) {
    if (!call.unsent.empty()) connection_->send(std::exchange(call.unsent, {}));
  }
}

void ControllerLink::fail_calls(const std::function<bool(const Call&)>& which, const Error& error) {
  std::erase_if(calls_, [&](const auto& entry) {
    if (!which(entry.second)) return false;
    context_.loop.post(lifetime_.guard([done = entry.second.done, error] { done(error); }));
    return true;
  });
}

}  // namespace regent
