#pragma once

// "May this user do that?", where some of what decides it is not known.

#include "cluster/model/access_requests.h"
#include "cluster/model/authorizer.h"

namespace regent {

struct AccessQuestion {
  std::string principal;
  std::optional<std::string> host;  ///< Without it, the answer must hold for every address.
  AclOperation operation = AclOperation::read;
  ResourceKind resource_type = ResourceKind::topic;
  std::string name;
  REGENT_FIELDS(principal, host, operation, resource_type, name)
};

REGENT_ENUM(AccessVerdict, allowed, denied, cannot_tell)

// clang-format off
/// What the answer depends on, and is not known.
REGENT_ENUM(AccessDoubt, super_users, allow_everyone, host, authorizer)
// clang-format on

struct AccessAnswer {
  AccessQuestion question;
  AccessVerdict verdict = AccessVerdict::cannot_tell;
  /// With doubts, the rule for a user who is no super user, at an address that no ACL names. None
  /// on a cluster without an authorizer.
  std::optional<AccessRule> rule;
  std::optional<Acl> acl;
  std::vector<AccessDoubt> doubts;
  std::vector<Acl> host_acls;  ///< Those that make it depend on the host.
  REGENT_FIELDS(question, verdict, rule, acl, doubts, host_acls)
};

/// The `unsupported` error for a cluster that has no authorizer.
Error no_authorizer();

/// The ACLs that can match a client: none of those with a range, if the cluster ignores ranges.
AclSet acls_in_force(const std::vector<Acl>& acls, const AuthorizerFacts& facts);

/// The super users that are known, and `allow_everyone` if the facts leave that open.
AuthorizerSettings known_settings(const AuthorizerFacts& facts, bool allow_everyone);

/// An address that the ACL's host takes in. For "*" it is one that no other host does.
std::string sample_host(const Acl& acl);

/// It answers `allowed` or `denied` only if that holds whatever the unknown facts are.
AccessAnswer check_access(const AclSet& acls, const AuthorizerFacts& facts,
                          const AccessQuestion& question);

}  // namespace regent
