#pragma once

// Who may do what, by the rules of Kafka's StandardAuthorizer. Brokers enforce this, and the tools
// explain and price with it.

#include <cstdint>

#include "cluster/model/acl.h"

namespace regent {

struct AuthorizerSettings {
  std::set<std::string, std::less<>> super_users;      ///< Whole principals, as in "User:admin".
  bool allow_everyone = false;                         ///< allow.everyone.if.no.acl.found
  std::set<std::string, std::less<>> read_only_users;  ///< Only Regent has them.
};

struct Requester {
  std::string principal;  ///< As in "User:alice".
  std::string host;       ///< Its address, from canonical_host().
};

// clang-format off
REGENT_ENUM(AccessRule,
  super_user, deny_acl, allow_acl,
  no_matching_acl,  // the resource has ACLs, but none of them allows this
  no_acls,          // the resource has none, so allow_everyone decides
  read_only_user)
// clang-format on

struct AccessDecision {
  bool allowed = false;
  AccessRule rule = AccessRule::no_acls;
  const Acl* acl = nullptr;  ///< For deny_acl and allow_acl. It points into the authorizer's set.
  explicit operator bool() const { return allowed; }
};

/// A view of a set of ACLs and the settings, which must outlive it. It keeps no state, so it costs
/// nothing to make and sees every change. A decision takes a few lookups in the set for each
/// pattern that covers the resource, however many other patterns and principals there are.
class Authorizer {
 public:
  Authorizer(const AclSet& acls, const AuthorizerSettings& settings)
      : acls_(acls), settings_(settings) {}

  /// Of several ACLs that would decide alike, it names the one with the narrowest pattern.
  AccessDecision authorize(const Requester& who, AclOperation operation, ResourceKind kind,
                           std::string_view name) const;

  /// Whether some resource of this kind is open to the operation, as Kafka's
  /// authorizeByResourceType. InitProducerId asks it about Write on topics. It walks the kind's
  /// ACLs.
  bool allows_on_some(const Requester& who, AclOperation operation, ResourceKind kind) const;

  /// The allowed operations as the protocol sends them: a bit at each one's Kafka code.
  std::int32_t authorized_operations(const Requester& who, ResourceKind kind,
                                     std::string_view name) const;

  /// The ACLs of every principal whose pattern covers the resource, narrowest pattern first.
  std::vector<const Acl*> covering(ResourceKind kind, std::string_view name) const;

 private:
  const AclSet& acls_;
  const AuthorizerSettings& settings_;
};

/// One of regent.readonly.users may describe everything and change nothing. None where the ACLs
/// decide, which is for reading a topic.
std::optional<bool> read_only_verdict(AclOperation operation, ResourceKind kind);

/// Whether the ACL speaks of this operation. Allowing Read, Write, Delete or Alter also allows
/// Describe, and AlterConfigs allows DescribeConfigs. A denial implies nothing.
bool concerns_operation(const Acl& acl, AclOperation operation);
/// Whether the ACL's host is "*", this address, or a range that holds it.
bool concerns_host(const Acl& acl, std::string_view host);

/// The operation's bit among the protocol's authorized operations.
std::int32_t bit_of(AclOperation operation);
/// authorized_operations() on a cluster without an authorizer.
std::int32_t all_operations_of(ResourceKind kind);

}  // namespace regent
