#include "cluster/broker/node.h"

#include "cluster/base/logging.h"
#include "cluster/broker/control/event_log.h"
#include "cluster/broker/control/local_pipe.h"
#include "cluster/controller/access.h"
#include "cluster/store/quorum_control.h"

namespace regent {

Node::Node(BrokerContext& context, LogStore& logs, ProcessHeartbeats& heartbeats, Handlers handlers)
    : context_(context),
      logs_(logs),
      handlers_(std::move(handlers)),
      freezes_(context, heartbeats),
      seat_(context, seat_handlers()),
      link_(context, link_handlers()),
      replication_(context, logs, [this](Report report) { link_.report(std::move(report)); }),
      groups_(context, replication_.table(), link_),
      measurer_(context, replication_.table(), link_, logs, groups_),
      kafka_listener_({context, replication_, replication_.table(), link_, logs, groups_},
                      [this](peer::Hello hello, std::unique_ptr<Connection> connection) {
                        on_peer(std::move(hello), std::move(connection));
                      }) {}

ControllerElection::Handlers Node::seat_handlers() {
  return {.on_seat = [this](const Seat& seat) { link_.follow(seat); },
          .cluster_id = [this] { return logs_.identity().cluster_id; },
          .revision = [this] { return logs_.identity().revision; },
          .controller_is_heard = [this] { return link_.is_heard(); },
          .controller_is_frozen = [this] { return link_.is_frozen(); },
          .on_fatal = handlers_.on_finished};
}

ControllerLink::Handlers Node::link_handlers() {
  return {.registration = [this] { return registration(); },
          .connect_locally =
              [this] {
                auto [ours, theirs] = make_local_pipe(context_.loop);
                kafka_listener_.admit_own(std::move(theirs));
                return std::move(ours);
              },
          .on_metadata = [this](const peer::MetadataUpdate& update) { on_metadata(update); },
          .on_suspicion = [this](ChallengeCause suspicion) { seat_.suspect(suspicion); },
          .on_seat_notice = [this](const peer::SeatNotice& notice) { on_seat_notice(notice); },
          .on_refused = handlers_.on_finished};
}

Status Node::start() {
  for (const ServedListener& listener : context_.listeners) {
    const auto on_accept = [this, &listener](std::unique_ptr<Connection> connection) {
      kafka_listener_.admit(listener, std::move(connection));
    };
    REGENT_ASSIGN(port, context_.network.listen(listener.port, on_accept));
    ports_.push_back(std::move(port));
  }
  context_.store.start({.on_seat = lifetime_.guard([this](const Seat& seat) { seat_.learn(seat); }),
                        .on_session_expired = lifetime_.guard([this](BrokerId broker) {
                          if (auto* controller = seat_.controller())
                            controller->on_store_session_expired(broker);
                        }),
                        .on_unusable = lifetime_.guard(handlers_.on_finished),
                        .on_elected = lifetime_.guard([this] { seat_.claim_if_due(); })});
  tick_timer_ = context_.loop.after(tick_interval, [this] { tick(); });
  return {};
}

void Node::stop() {
  if (shutdown_) return;
  shutdown_.emplace(context_, link_, seat_, replication_, [this] { handlers_.on_finished({}); });
}

bool Node::is_caught_up() const {
  return count_out_of_sync(replication_.table(), context_.self()) == 0;
}

Registration Node::registration() const {
  const BrokerConfig& config = context_.config;
  const DiskIdentity& identity = logs_.identity();
  MissingLogs missing{identity.lacks_unknown_logs,
                      identity.lacks_unknown_logs ? identity.current_logs : identity.missing_logs};
  std::map<std::string, Endpoint> listeners;
  for (const ClientListener& each : config.client_listeners) listeners[each.name] = each.advertised;
  if (!listeners.empty()) listeners[config.listener_name] = config.advertised;
  return {{.id = config.id,
           .rack = config.rack,
           .endpoint = config.advertised,
           .admin_url = config.admin_url,
           .log_dirs = config.log_dirs,
           .file_configs = config.file,
           .run = identity.run,
           .disk = identity.disk,
           .disk_full = context_.disk_full,
           .feature_level = newest_level,
           .listeners = std::move(listeners)},
          identity.cluster_id,
          identity.starts,
          identity.intact_runs,
          identity.complete_runs,
          std::move(missing),
          identity.revision};
}

BrokerStatus Node::status(std::optional<TopicId> topic) {
  return {context_.self(), link_.controller().has_value(), context_.store.health(),
          logs_.usage(),   replication_.statuses(topic),   groups_.blocked_groups()};
}

void Node::apply_update(const peer::MetadataUpdate& update) {
  std::map<BrokerId, std::pair<bool, Incarnation>> before;
  for (const auto& [id, broker] : context_.metadata.brokers) {
    before[id] = {broker.is_up(), broker.incarnation};
  }
  if (update.complete) {
    context_.metadata = {};
    history_.clear();
  }
  for (const Change& change : update.changes) regent::apply(context_.metadata, change);
  for (const auto& [id, broker] : context_.metadata.brokers) {
    if (before[id] == std::pair(broker.is_up(), broker.incarnation)) continue;
    context_.departures.settle(id);
    if (before[id].first && !broker.is_up()) context_.departures.note_down(id, context_.loop.now());
  }
  append_history(history_, update.events);
  measurer_.note(update.events);
  context_.settings = broker_settings(context_.metadata, context_.self(), context_.config.file);
  context_.authorizer = authorizer_of(context_.metadata);
  context_.has_current_metadata = true;
}

void Node::on_metadata(const peer::MetadataUpdate& update) {
  const bool first = context_.own_record() == nullptr;
  apply_update(update);
  const BrokerRecord* self = context_.own_record();
  REGENT_CHECK(self != nullptr && self->run == logs_.identity().run);

  if (first) {
    if (const Status noted = logs_.note_admitted(context_.metadata.cluster.id); !noted) {
      link_.withhold(true);
      return handlers_.on_finished(noted);
    }
    context_.store.announce({self->id, self->endpoint});
  }
  freezes_.choose_watchers(seat_.seat());
  logs_.note_revision(context_.metadata.cluster.revision);
  if (update.complete) {
    log_info("registered with controller {} in cluster {}, as incarnation {} ({})",
             *link_.controller(), context_.metadata.cluster.id, self->incarnation,
             name_of(self->start_reason));
    replication_.match_all();
  } else {
    replication_.match(update.changes);
  }
  // An answer or an echo that follows must find the replicas matched too.
  if (replication_.is_matching()) link_.set_applying(true);
  replication_.after_matching([this] {
    link_.set_applying(false);
    if (!std::exchange(has_opened_, true)) context_.loop.post(lifetime_.guard(handlers_.on_ready));
  });
  if (self->liveness == Liveness::stopping) stop();
}

void Node::answer_when_matched(const peer::StatusQuery& query,
                               std::unique_ptr<Connection> connection) {
  // A replica that is yet to be opened would look like a lost one.
  const auto held = std::make_shared<std::unique_ptr<Connection>>(std::move(connection));
  replication_.after_matching([this, held, topic = query.topic] {
    kafka_listener_.send_and_close(std::move(*held), peer::encode(status(topic)));
  });
}

void Node::on_peer(peer::Hello hello, std::unique_ptr<Connection> connection) {
  const std::string& cluster_id = logs_.identity().cluster_id;
  if (auto* joining = std::get_if<peer::Register>(&hello)) {
    ActiveController* controller = seat_.controller();
    if (controller != nullptr && controller->epoch() == joining->epoch &&
        joining->controller == context_.self()) {
      return controller->accept(std::move(joining->registration), std::move(connection));
    }
    kafka_listener_.send_and_close(
        std::move(connection),
        peer::encode(peer::FromController{peer::SeatNotice{cluster_id, seat_.seat()}}));
  } else if (const auto* follow = std::get_if<peer::Follow>(&hello)) {
    replication_.accept_follower(*follow, std::move(connection));
  } else if (const auto* query = std::get_if<peer::StatusQuery>(&hello)) {
    if (query->cluster_id == cluster_id) answer_when_matched(*query, std::move(connection));
  } else if (const auto* poll = std::get_if<peer::WatermarkQuery>(&hello)) {
    if (poll->cluster_id != cluster_id) return;
    kafka_listener_.send_and_close(std::move(connection),
                                   peer::encode(own_watermarks(replication_.table())));
  } else if (const auto* notice = std::get_if<peer::SeatNotice>(&hello)) {
    on_seat_notice(*notice);
  } else if (const auto* age = std::get_if<peer::StoreAgeQuery>(&hello)) {
    if (age->cluster_id != cluster_id || context_.own_record() == nullptr) return;
    const ClusterRecord& cluster = context_.metadata.cluster;
    kafka_listener_.send_and_close(
        std::move(connection),
        peer::encode(peer::StoreAge{cluster.id, context_.self(), cluster.imported_at}));
  } else if (const auto* alive = std::get_if<peer::ProcessAlive>(&hello)) {
    freezes_.accept(*alive, std::move(connection));
  } else if (QuorumControl* quorum = context_.store.quorum()) {
    quorum->accept(std::move(connection));
  }
}

void Node::on_seat_notice(const peer::SeatNotice& notice) {
  const bool ours = !notice.cluster_id.empty() && notice.cluster_id == logs_.identity().cluster_id;
  if (ours && notice.seat.epoch > seat_.seat().epoch) seat_.learn(notice.seat);
}

void Node::view_query(const ViewRequest& request, Callback<ClusterView> done) {
  const std::int64_t id = ++last_view_query_;
  view_queries_.try_emplace(
      id, context_, link_, request, [this](std::optional<TopicId> topic) { return status(topic); },
      [this, id, done = std::move(done)](ClusterView view) {
        view_queries_.erase(id);
        done(std::move(view));
      });
}

void Node::tick() {
  context_.awake += tick_interval;
  watch_for_disk_stall();
  freezes_.tick();
  link_.tick();
  note_tick();
  if (link_.is_left_behind() || disk_stalled_) context_.has_current_metadata = false;
  seat_.tick();
  replication_.tick();
  groups_.tick();
  kafka_listener_.tick();
  tick_timer_ = context_.loop.after(tick_interval, [this] { tick(); });
}

void Node::note_tick() {
  const Instant now = context_.loop.now();
  const auto late = std::chrono::floor<Duration>(now - context_.last_tick) - tick_interval;
  context_.last_tick = now;
  // The first tick also waits for the logs to open.
  if (late > context_.settings.heartbeat_interval && context_.awake > tick_interval) {
    log_info("the event loop was held up for {} ms", late.count());
  }
}

void Node::watch_for_disk_stall() {
  const std::optional<Instant> since = logs_.syncing_since();
  const bool stalled = since && context_.loop.now() - *since > context_.settings.disk_stall_timeout;
  if (std::exchange(disk_stalled_, stalled) == stalled) return;
  log_warning("{}", stalled ? "a sync has stalled; giving up every role until it ends"
                            : "the stalled sync has ended; rejoining");
  link_.withhold(stalled);
}

}  // namespace regent
