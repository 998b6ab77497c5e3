#include "cluster/broker/control/failure_detector.h"

namespace regent {

FailureDetector::FailureDetector(BrokerContext& context, const Metadata& metadata, Bytes notice,
                                 std::function<void(BrokerId, Reason)> on_failed)
    : context_(context),
      metadata_(metadata),
      notice_(std::move(notice)),
      on_failed_(std::move(on_failed)) {}

BrokerSettings FailureDetector::settings_of(BrokerId broker) const {
  const BrokerRecord* record = metadata_.broker(broker);
  return record != nullptr ? broker_settings(metadata_, broker, record->file_configs)
                           : context_.settings;
}

void FailureDetector::search_for(BrokerId broker, const Endpoint& endpoint, Duration silence) {
  Watched& watched = watched_[broker];
  watched.silence = std::max(watched.silence, silence);
  watched.endpoint = endpoint;
  dial(broker);
}

void FailureDetector::dial(BrokerId broker) {
  Watched& watched = watched_.at(broker);
  watched.probe = context_.network.connect(watched.endpoint);
  // A dying process can still accept a connection, so one that closes is tried again.
  const auto on_close = [this, broker, &watched](CloseReason reason) {
    if (reason == CloseReason::refused) return declare_failed(broker, Reason::crash);
    watched.redial =
        context_.loop.after(watched.redial_delay.take(), [this, broker] { dial(broker); });
  };
  watched.probe->start({.on_frame = [](const Bytes&) {}, .on_close = on_close});
  watched.probe->send(notice_);
}

void FailureDetector::heard_from(BrokerId broker, bool stopping) {
  watched_[broker] = {.stopping = stopping};
}

void FailureDetector::on_store_session_expired(BrokerId broker) {
  // A broker that still sends heartbeats has lost only the store, which takes no role away.
  const auto found = watched_.find(broker);
  if (found != watched_.end() &&
      found->second.silence > 2 * settings_of(broker).heartbeat_interval) {
    declare_failed(broker, Reason::session_expiry);
  }
}

void FailureDetector::tick() {
  BrokerList silent;
  for (auto& [broker, watched] : watched_) {
    if (!context_.stalled.contains(broker)) watched.silence += tick_interval;
    const bool is_frozen =
        context_.frozen.contains(broker) && watched.silence > context_.settings.freeze_timeout;
    if (is_frozen || (watched.silence > context_.settings.session_timeout &&
                      watched.silence > settings_of(broker).session_timeout)) {
      silent.push_back(broker);
    }
  }
  for (const BrokerId broker : silent) declare_failed(broker, Reason::missed_heartbeats);
}

void FailureDetector::declare_failed(BrokerId broker, Reason reason) {
  if (watched_.at(broker).stopping) reason = Reason::controlled_shutdown;
  watched_.erase(broker);
  on_failed_(broker, reason);
}

}  // namespace regent
