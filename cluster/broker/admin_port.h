#pragma once

#include <vector>

#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/cluster_view.h"
#include "cluster/model/history.h"

namespace regent {

struct Measurements;

struct ViewRequest {
  /// Ask every broker that is not known to be down for its status, waiting up to a second.
  bool statuses = false;
  /// Limits the metadata and the statuses to this topic.
  std::optional<std::string> topic;
};

/// What the admin API needs from a broker. Call it on the broker's event loop; every callback
/// runs there, within a few seconds whatever is broken, unless the broker stops first.
class AdminPort {
 public:
  virtual ~AdminPort() = default;

  /// Passes the request to the controller. On success this broker's metadata shows the change.
  virtual void submit(AdminRequest request, const Principal& principal,
                      Callback<Result<AdminReply>> done) = 0;
  /// Answers within 1.5 s.
  virtual void view(const ViewRequest& request, Callback<ClusterView> done) = 0;
  /// Answers within 0.5 s.
  virtual void measure(Callback<Measurements> done) = 0;
  /// Oldest first.
  virtual std::vector<HistoryEvent> history(const HistoryFilter& filter) const = 0;
  /// This broker's own copy, which may be behind.
  virtual const Metadata& metadata() const = 0;
  /// False if it has none, or the cluster has gone on without this broker.
  virtual bool has_current_metadata() const = 0;
  /// Whether this broker is registered with a controller and is not stopping.
  virtual bool ready() const = 0;
  /// Whether this broker is in the ISR of all its partitions, bar leaderless ones and new copies.
  virtual bool caught_up() const = 0;
};

}  // namespace regent
