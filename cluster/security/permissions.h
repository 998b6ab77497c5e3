#pragma once

#include <optional>

#include "cluster/model/authorizer.h"
#include "cluster/security/accounts.h"

namespace regent {

/// What one caller may do by the cluster's ACLs. It refers to them and to the settings, which must
/// outlive it, and so it follows every change at once.
///
/// Admins and brokers are above the ACLs. A read-only user may describe everything, may read the
/// topics that ACLs give it, and may do nothing else.
class Permissions {
 public:
  /// `authorizer` is none while the cluster has no authorizer.
  Permissions(Role role, std::string_view user, std::string_view host, const AclSet& acls,
              const std::optional<AuthorizerSettings>& authorizer);

  /// If not, the caller's role alone decides, and every allow...() is true.
  bool follow_acls() const { return authorizer_->has_value() && !is_super_user(role_); }

  bool allow(AclOperation operation, ResourceKind kind, std::string_view name) const {
    return !follow_acls() || decide(operation, kind, name);
  }
  bool allow_on_topic(AclOperation operation, std::string_view name) const {
    return allow(operation, ResourceKind::topic, name);
  }
  bool allow_on_cluster(AclOperation operation) const {
    return allow(operation, ResourceKind::cluster, cluster_resource);
  }
  /// Create or Delete on the cluster stands for the same on every topic.
  bool allow_on_topic_or_cluster(AclOperation operation, std::string_view name) const {
    return allow_on_cluster(operation) || allow_on_topic(operation, name);
  }
  bool allow_idempotent_writes() const;

  /// The protocol's "authorized operations". Without an authorizer they are those of the role.
  std::int32_t operations_on(ResourceKind kind, std::string_view name) const;
  /// As in Kafka, there are none for a caller who may not describe the cluster.
  std::int32_t operations_on_cluster() const;

  /// As in "User:alice from 10.0.0.7 lacks Write on topic orders". Printable.
  std::string lack(AclOperation operation, ResourceKind kind, std::string_view name) const;

 private:
  bool decide(AclOperation operation, ResourceKind kind, std::string_view name) const;

  Role role_;
  Requester requester_;
  const AclSet* acls_;
  const std::optional<AuthorizerSettings>* authorizer_;
};

}  // namespace regent
