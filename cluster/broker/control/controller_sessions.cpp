// ActiveController's sessions with brokers: who is admitted, and who is found absent.

#include "cluster/base/text.h"
#include "cluster/broker/control/active_controller.h"
#include "cluster/controller/admission.h"
#include "cluster/controller/decisions.h"

namespace regent {

void ActiveController::accept(Registration registration, std::unique_ptr<Connection> connection) {
  const SessionId id = ++last_session_;
  reached_another_ |= registration.broker.id != context_.self();
  connection->set_frame_limit(peer::frame_limit);
  connection->start({.on_frame = [this, id](const Bytes& frame) { on_frame(id, frame); },
                     .on_close = [this, id](CloseReason) { close_session(id); }});
  sessions_[id] = {std::move(registration), std::move(connection), Phase::waiting, context_.awake,
                   context_.awake};
  review_.schedule();
}

void ActiveController::on_frame(SessionId id, ByteView frame) {
  auto message = peer::decode<peer::ToController>(frame);
  if (!message) return close_session(id);
  Session& session = sessions_.at(id);
  const BrokerId broker = session.registration.broker.id;
  session.last_heard = context_.awake;

  if (const auto* ping = std::get_if<peer::Ping>(&*message)) {
    if (session.phase != Phase::waiting) detector_->heard_from(broker, ping->stopping);
    session.clock = ping->time;
    return send(id, echo_with_time(*ping));
  }
  if (session.phase != Phase::informed) return close_session(id);
  if (auto* call = std::get_if<peer::AdminCall>(&*message)) {
    return run_admin_call(id, std::move(*call));
  }
  take_reports(id, std::move(std::get<peer::Reports>(*message).reports));
}

void ActiveController::close_session(SessionId id) {
  const auto closed = sessions_.extract(id);
  const BrokerRecord& broker = closed.mapped().registration.broker;
  if (closed.mapped().phase != Phase::waiting && !absent_.contains(broker.id)) {
    detector_->search_for(broker.id, broker.endpoint);
  }
}

void ActiveController::send(SessionId id, const peer::FromController& message) {
  const auto session = sessions_.find(id);
  if (session != sessions_.end()) session->second.connection->send(peer::encode(message));
}

std::optional<ActiveController::SessionId> ActiveController::session_of(BrokerId broker) const {
  for (const auto& [id, session] : sessions_) {
    if (session.phase != Phase::waiting && session.registration.broker.id == broker) return id;
  }
  return std::nullopt;
}

peer::Ping ActiveController::echo_with_time(const peer::Ping& ping) const {
  std::vector<WallTime> clocks;
  for (const auto& [id, session] : sessions_) {
    if (session.phase != Phase::waiting && session.clock) clocks.push_back(*session.clock);
  }
  std::ranges::sort(clocks, std::greater());
  peer::Ping echo{ping.id, ping.stopping};
  if (clocks.size() >= 2) echo.time = clocks[1];
  if (clocks.size() == 2) echo.disputed_time = clocks[0];
  return echo;
}

Status ActiveController::check_may_join(const Registration& newcomer) const {
  const Metadata& metadata = known();
  if (!newcomer.cluster_id.empty() && newcomer.cluster_id != metadata.cluster.id) {
    return fail(ErrorCode::wrong_cluster,
                "log directory {} belongs to cluster {}, but this is cluster {}",
                join(newcomer.broker.log_dirs, ","), newcomer.cluster_id, metadata.cluster.id);
  }
  REGENT_TRY(check_feature_level(metadata, newcomer.broker));
  return check_store_is_current(decider_->summary(), newcomer.broker.id, newcomer.revision,
                                context_.store.health());
}

bool ActiveController::seems_cut_off() const {
  // If no broker was reached since takeover, all links may be down, so give up the role slowly.
  const Duration fair_trial = 10 * context_.settings.session_timeout;
  if (!reached_another_ && context_.awake - began_ < fair_trial) return false;
  const Duration lately = 2 * context_.settings.heartbeat_interval;
  for (const auto& [id, session] : sessions_) {
    const bool other = session.registration.broker.id != context_.self();
    if (other && context_.awake - session.last_heard <= lately) return false;
  }
  if (!decider_) return false;
  int silent = 0;
  for (const auto& [id, broker] : known().brokers) {
    const bool fell_silent = broker.stop_reason == Reason::missed_heartbeats ||
                             broker.stop_reason == Reason::session_expiry;
    if (id != context_.self() && (broker.is_up() || fell_silent)) ++silent;
  }
  // With only one silent broker, the two would keep taking the controller role from each other.
  return silent >= 2;
}

std::map<BrokerId, ActiveController::SessionId> ActiveController::judge_waiting() {
  std::map<BrokerId, SessionId> admissible;
  std::map<SessionId, Error> refused;
  const Metadata& metadata = known();
  for (const auto& [id, session] : sessions_) {
    if (session.phase != Phase::waiting) continue;
    const Registration& newcomer = session.registration;
    if (const Status allowed = check_may_join(newcomer); !allowed) {
      refused[id] = allowed.error();
      continue;
    }
    std::optional<RegisteredBroker> sitting;
    if (const auto other = session_of(newcomer.broker.id)) {
      const Session& rival = sessions_.at(*other);
      sitting = {rival.registration.starts, rival.last_heard > session.opened + tick_interval};
    }
    const Admission verdict = judge_admission(metadata, newcomer, sitting);
    if (verdict == Admission::admit) admissible.emplace(newcomer.broker.id, id);
    if (verdict == Admission::id_in_use) {
      refused[id] =
          fail(ErrorCode::in_use, "broker id {} is already live at {}", newcomer.broker.id,
               to_string(metadata.broker(newcomer.broker.id)->endpoint));
    }
  }
  for (const auto& [id, error] : refused) {
    send(id, peer::Refusal{error});
    sessions_.erase(id);
  }
  return admissible;
}

void ActiveController::review_membership() {
  // The decider calls this again as soon as it is idle.
  if (!decider_ || !decider_->is_idle()) return;
  std::erase_if(sessions_, [&](const auto& entry) {
    return entry.second.phase == Phase::waiting &&
           context_.awake - entry.second.last_heard > context_.settings.session_timeout;
  });
  const std::map<BrokerId, SessionId> admitted = judge_waiting();
  if (calling_roll_) {
    for (const auto& [id, broker] : known().brokers) {
      if (broker.is_up() && !absent_.contains(id) && !admitted.contains(id)) return;
    }
    calling_roll_ = false;
  }
  if (absent_.empty() && admitted.empty()) return;

  std::erase_if(sessions_, [&](const auto& entry) {
    const BrokerId broker = entry.second.registration.broker.id;
    return entry.second.phase != Phase::waiting &&
           (absent_.contains(broker) || admitted.contains(broker));
  });
  for (const auto& [broker, reason] : absent_) detector_->forget(broker);
  std::vector<Registration> registrations;
  for (const auto& [broker, id] : admitted) {
    Session& session = sessions_.at(id);
    session.phase = Phase::admitted;
    registrations.push_back(session.registration);
    detector_->heard_from(broker, session.registration.broker.liveness == Liveness::stopping);
  }
  Decider::Work work{[absent = std::exchange(absent_, {}), registrations](Draft& draft) {
    update_membership(draft, absent, registrations);
  }};
  if (!admitted.empty()) {
    const auto update = std::make_shared<Bytes>();
    work.read = [update](const Metadata& metadata, const Decider::History& history) {
      *update = peer::encode(peer::FromController{
          peer::MetadataUpdate{true, as_changes(metadata), {history.begin(), history.end()}}});
    };
    work.done = [this, admitted, update](const Status& committed) {
      if (committed) inform(admitted, *update);
    };
  }
  decider_->add_first(std::move(work));
}

void ActiveController::inform(const std::map<BrokerId, SessionId>& admitted, const Bytes& update) {
  for (const auto& [broker, id] : admitted) {
    const auto session = sessions_.find(id);
    if (session == sessions_.end()) continue;
    session->second.phase = Phase::informed;
    session->second.connection->send(update);
  }
}

}  // namespace regent
