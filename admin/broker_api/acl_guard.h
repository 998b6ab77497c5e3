#pragma once

#include <memory>

#include "admin/server/served_cluster.h"
#include "cluster/model/measurements.h"
#include "cluster/security/permissions.h"

namespace regent {

/// A broker's ACLs at one moment, for the admin API's threads.
struct AclCopy {
  Revision revision = 0;
  AclSet acls;
  std::optional<AuthorizerSettings> authorizer;
};

/// What an ordinary user may do and see through a broker's admin API: the same as the nearest Kafka
/// request would allow. Refusals are not_authorized, and do not depend on what exists.
class AclGuard {
 public:
  AclGuard(const ApiCaller& caller, std::shared_ptr<const AclCopy> copy);

  /// A dry run needs what the change needs.
  Status check(const AdminRequest& request) const;
  Status check_describe_configs(ConfigScope scope, const std::string& name) const;
  Status require(AclOperation operation, ResourceKind kind, std::string_view name) const;
  Status require_on_cluster(AclOperation operation) const {
    return require(operation, ResourceKind::cluster, cluster_resource);
  }

  /// Also notes in `withheld` what it took out, so that nobody mistakes the rest for the whole.
  void filter(Snapshot& snapshot, const Callback<std::string_view>& warn) const;
  void filter(std::vector<HistoryEvent>& events) const;
  void filter(Measurements& measurements) const;

 private:
  Status require_on_topic_or_cluster(AclOperation operation, std::string_view topic) const;
  Status require_on_configs(AclOperation operation, ConfigScope scope, std::string_view name) const;
  /// True if it left out a topic or its configs.
  bool filter_topics(Snapshot& snapshot, const Callback<std::string_view>& warn) const;

  std::shared_ptr<const AclCopy> copy_;
  Permissions permissions_;
};

}  // namespace regent
