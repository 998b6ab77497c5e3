#pragma once

// A cluster in the terms in which files describe it.

#include "admin/desired/desired_state.h"
#include "admin/snapshot/snapshot.h"
#include "cluster/model/access_requests.h"

namespace regent {

struct PresentState {
  Snapshot snapshot;
  /// The topics whose configs, or whose very existence, the cluster keeps from this client. Only
  /// topics that are listed, or that the files name, are looked into.
  std::set<std::string> hidden_topics;
  // Each is an error if it could not be read.
  Result<AclList> acls = AclList();
  Result<UserList> users = UserList();
  Result<QuotaList> quotas = QuotaList();
};

/// Kafka leaves out the topics that a client may not describe. Without Describe on the cluster,
/// which the last two parts need, nothing shows whether there are any.
inline bool may_hide_topics(const Snapshot& snapshot) {
  return snapshot.withheld.contains(Withheld::topic_configs) ||
         snapshot.withheld.contains(Withheld::log_dirs) ||
         snapshot.withheld.contains(Withheld::reassignments);
}

/// A topic's overrides without what will pass: a timed setting counts as the value that it
/// displaced, and the lists of replicas that throttle a move are left out.
ConfigMap lasting_configs(const Topic& topic);

/// Whether two spellings give a topic's key the same value, as "0.50" and "0.5" do.
bool means_the_same_for(std::string_view key, std::string_view one, std::string_view other);

struct ExportedState {
  DesiredState state;  ///< Without lines, and without its lists of principals.
  std::vector<std::string> warnings;
  std::vector<Error> gaps;  ///< What the cluster has, or may have, and would not show.
  bool has_all_topics = true;
  bool has_all_access = true;
};

/// What files must say for the cluster not to differ from them. Internal topics are left out.
ExportedState exported_state(const PresentState& present);

}  // namespace regent
