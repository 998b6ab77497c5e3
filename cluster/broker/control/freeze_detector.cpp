#include "cluster/broker/control/freeze_detector.h"

#include "cluster/store/quorum_control.h"

namespace regent {

void FreezeDetector::accept(const peer::ProcessAlive& hello,
                            std::unique_ptr<Connection> connection) {
  if (is_foreign(hello.cluster_id)) return;
  const BrokerId broker = hello.broker;
  // A closed connection says nothing of a freeze, so the session timeout alone holds again.
  connection->start(
      {.on_frame =
           [this, broker](const Bytes& beat) {
             Watched& watched = watched_.at(broker);
             watched.silence = 0ms;
             watched.is_stalled = beat == ProcessHeartbeats::stalled_beat;
           },
       .on_close = [this, broker](CloseReason) { watched_.erase(BrokerId(broker)); }});
  watched_[broker] = {std::move(connection), hello.cluster_id, hello.timeout};
}

bool FreezeDetector::is_foreign(const std::string& cluster_id) const {
  // The controller's first beat can overtake the metadata, and may be its last.
  const std::string& ours = context_.metadata.cluster.id;
  return !ours.empty() && cluster_id != ours;
}

std::vector<Endpoint> FreezeDetector::watchers(const Seat& seat) const {
  const BrokerSettings& settings = context_.settings;
  if (!seat.holder || !context_.metadata.cluster.has_safeguards() ||
      settings.freeze_timeout >= settings.session_timeout) {
    return {};
  }
  if (seat.holder->broker != context_.self()) return {seat.holder->endpoint};
  std::vector<Endpoint> others;
  for (const auto& [id, broker] : context_.metadata.brokers) {
    if (id != context_.self() && broker.is_up()) others.push_back(broker.endpoint);
  }
  return others;
}

void FreezeDetector::tick() {
  const BrokerSettings& settings = context_.settings;
  // By then the session timeout has judged the broker, and the connection may never close.
  std::erase_if(watched_, [&](const auto& entry) {
    return entry.second.silence > 2 * settings.session_timeout ||
           is_foreign(entry.second.cluster_id);
  });
  own_.note_tick();
  context_.frozen.clear();
  context_.stalled.clear();
  for (auto& [broker, watched] : watched_) {
    watched.silence += tick_interval;
    if (watched.silence > std::max(watched.timeout, settings.freeze_timeout)) {
      context_.frozen.insert(broker);
    } else if (watched.is_stalled && watched.silence <= 2 * ProcessHeartbeats::interval) {
      context_.stalled.insert(broker);
      QuorumControl* quorum = context_.store.quorum();
      const BrokerRecord* record = context_.metadata.broker(broker);
      if (quorum != nullptr && record != nullptr) quorum->note_stalled(record->endpoint);
    }
  }
}

void FreezeDetector::choose_watchers(const Seat& seat) {
  std::vector<Endpoint> wanted = watchers(seat);
  if (wanted == watchers_ && timeout_sent_ == context_.settings.freeze_timeout) return;
  timeout_sent_ = context_.settings.freeze_timeout;
  watchers_ = std::move(wanted);
  own_.send_to(watchers_, peer::encode_hello(peer::ProcessAlive{context_.metadata.cluster.id,
                                                                context_.self(), timeout_sent_}));
}

}  // namespace regent
