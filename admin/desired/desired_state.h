#pragma once

// What a set of files says that a cluster should have, whichever format they are in.

#include <map>
#include <set>

#include "admin/desired/file_fault.h"
#include "cluster/base/ids.h"
#include "cluster/model/acl.h"
#include "cluster/model/quota.h"
#include "cluster/model/scram_user.h"

namespace regent {

template <class Value>
struct Declared {
  Value value{};
  FileLine where;
};

/// topicctl's placement strategies.
enum class PlacementStrategy { any, balanced_leaders, in_rack, cross_rack, fixed, fixed_racks };
/// topicctl's ways to choose among brokers that hold equally much of a topic.
enum class BrokerPicker { randomized, cluster_use, lowest_index };

struct DesiredPlacement {
  PlacementStrategy strategy = PlacementStrategy::any;
  BrokerPicker picker = BrokerPicker::randomized;
  std::vector<BrokerList> assignments;  ///< For `fixed`: one for each partition.
  std::vector<std::string> racks;       ///< For `fixed_racks`: one for each partition.
  FileLine where;
};

struct DesiredTopic {
  FileLine where;
  /// A count that is left out stays as it is, or takes the cluster's default. A strategy other than
  /// `any` comes with both.
  std::optional<Declared<std::int32_t>> partitions;
  std::optional<Declared<std::int32_t>> replicas;
  std::map<std::string, Declared<std::string>> configs;
  DesiredPlacement placement;
  std::optional<std::int64_t> throttle;  ///< For its moves, in bytes a second.
  std::optional<std::int32_t> max_concurrent;
  bool is_paused = false;  ///< It is neither changed nor removed.
};

struct DesiredLogin {
  FileLine where;
  std::optional<std::string> secret;  ///< "NAME/KEY" of the Kubernetes Secret with its password.
};

struct DesiredState {
  std::map<std::string, DesiredTopic> topics;
  std::map<Acl, FileLine> acls;
  std::map<CredentialId, DesiredLogin> logins;
  std::map<QuotaEntity, std::map<std::string, Declared<double>>> quotas;
  // The files speak for all the ACLs, logins and quotas of these principals.
  std::map<std::string, FileLine> users;   ///< Those that have a KafkaUser.
  std::set<std::string> other_principals;  ///< Those that other documents name.
  std::set<std::string> paused_users;      ///< Their access is neither changed nor removed.

  bool speaks_for(const std::string& principal) const {
    return users.contains(principal) || other_principals.contains(principal);
  }
  bool has_access() const { return !users.empty() || !other_principals.empty() || !quotas.empty(); }
};

inline constexpr std::string_view user_prefix = "User:";
inline std::string principal_of_user(const std::string& user) {
  return std::string(user_prefix) + user;
}
/// "alice" for User:alice. A principal of another type is returned whole.
inline std::string short_principal(const std::string& principal) {
  return principal.substr(principal.starts_with(user_prefix) ? user_prefix.size() : 0);
}

}  // namespace regent
