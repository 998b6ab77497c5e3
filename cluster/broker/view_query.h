#pragma once

#include "cluster/broker/admin_port.h"
#include "cluster/broker/control/controller_link.h"

namespace regent {

/// Puts one ClusterView together: has the controller confirm the metadata and asks the brokers for
/// their status, all at once, and makes do with whoever answers in time.
class ViewQuery {
 public:
  using OwnStatus = std::function<BrokerStatus(std::optional<TopicId>)>;

  /// `done` may destroy the query, and is never called from inside the constructor.
  ViewQuery(BrokerContext& context, ControllerLink& link, ViewRequest request, OwnStatus own_status,
            Callback<ClusterView> done);

 private:
  std::optional<TopicId> topic_id() const;
  /// Queries the brokers not yet asked. `even_if_down` is for when the metadata may be stale.
  void ask_brokers(bool even_if_down);
  void on_answer(BrokerId broker, std::optional<BrokerStatus> status);
  void finish();

  BrokerContext& context_;
  ControllerLink& link_;
  const ViewRequest request_;
  OwnStatus own_status_;
  Callback<ClusterView> done_;
  bool awaiting_controller_;
  bool confirmed_ = false;
  std::map<BrokerId, std::unique_ptr<Connection>> asking_;
  std::map<BrokerId, std::optional<BrokerStatus>> answers_;
  Deferred check_;
  Timer deadline_;
  Lifetime lifetime_;
};

}  // namespace regent
