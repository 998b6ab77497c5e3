#pragma once

#include "cluster/broker/control/freeze_detector.h"
#include "cluster/broker/groups/coordinator.h"
#include "cluster/broker/kafka_listener.h"
#include "cluster/broker/measuring/measurer.h"
#include "cluster/broker/replication/replication.h"
#include "cluster/broker/shutdown.h"
#include "cluster/broker/view_query.h"

namespace regent {

/// The parts of a running broker, wired together. Destroying it closes every connection and stops
/// every timer, after which nothing touches the logs.
class Node {
 public:
  struct Handlers {
    Task on_ready;
    /// The node should be destroyed, though not from inside this call.
    Callback<Status> on_finished;
  };

  Node(BrokerContext& context, LogStore& logs, ProcessHeartbeats& heartbeats, Handlers handlers);

  /// Listens, and starts the store.
  Status start();
  void stop();
  std::vector<std::unique_ptr<Listener>> release_ports() { return std::move(ports_); }

  bool is_ready() const { return link_.controller() && has_opened_ && !shutdown_; }
  bool is_caught_up() const;
  ControllerLink& link() { return link_; }
  void view_query(const ViewRequest& request, Callback<ClusterView> done);
  void measure(Callback<Measurements> done) { measurer_.measure(is_ready(), std::move(done)); }
  const std::deque<HistoryEvent>& history() const { return history_; }

 private:
  ControllerElection::Handlers seat_handlers();
  ControllerLink::Handlers link_handlers();
  Registration registration() const;
  BrokerStatus status(std::optional<TopicId> topic);

  void on_metadata(const peer::MetadataUpdate& update);
  void apply_update(const peer::MetadataUpdate& update);
  void answer_when_matched(const peer::StatusQuery& query, std::unique_ptr<Connection> connection);
  void on_peer(peer::Hello hello, std::unique_ptr<Connection> connection);
  void on_seat_notice(const peer::SeatNotice& notice);
  void tick();
  void note_tick();
  void watch_for_disk_stall();

  BrokerContext& context_;
  LogStore& logs_;
  Handlers handlers_;
  std::deque<HistoryEvent> history_;
  bool disk_stalled_ = false;
  bool has_opened_ = false;  ///< It has opened the partitions of its first metadata.

  FreezeDetector freezes_;
  ControllerElection seat_;
  ControllerLink link_;
  Replication replication_;
  GroupCoordinator groups_;
  Measurer measurer_;
  KafkaListener kafka_listener_;
  std::map<std::int64_t, ViewQuery> view_queries_;
  std::int64_t last_view_query_ = 0;
  std::optional<Shutdown> shutdown_;
  std::vector<std::unique_ptr<Listener>> ports_;
  Timer tick_timer_;
  Lifetime lifetime_;
};

}  // namespace regent
