#pragma once

// The admin requests that read and change ACLs, SCRAM users and quotas. A change is a batch, which
// is checked whole before any of it is made. Apache Kafka takes a large one in several parts.

#include "cluster/model/acl.h"
#include "cluster/model/quota.h"
#include "cluster/model/scram_user.h"

namespace regent {

/// What decides access besides the ACLs. Whatever is absent could not be learnt.
struct AuthorizerFacts {
  bool enabled = true;  ///< If not, the cluster has no ACLs and takes none.
  std::optional<std::string> class_name;
  std::optional<std::vector<std::string>> super_users;  ///< Whole principals.
  std::optional<bool> allow_everyone;                   ///< allow.everyone.if.no.acl.found
  std::optional<std::string> caller;  ///< The principal that the cluster takes this client for.
  std::optional<std::string> caller_host;  ///< And the address that it sees.
  /// Apache Kafka hides super.users, but this much may show in what it allows the client.
  std::optional<bool> caller_is_super_user;
  bool ignores_host_ranges = false;  ///< Kafka before 4.4 stores them, and they match no address.
  std::vector<std::string>
      read_only_users;  ///< Regent's regent.readonly.users, as whole principals.
  REGENT_FIELDS(enabled, class_name, super_users, allow_everyone, caller, caller_host,
                caller_is_super_user, ignores_host_ranges, read_only_users)
};

struct AclList {
  std::vector<Acl> acls;  ///< Sorted.
  AuthorizerFacts authorizer;
  REGENT_FIELDS(acls, authorizer)
};

/// Succeeds on a cluster without an authorizer too, and says so in the reply.
struct ListAcls {
  using Reply = AclList;
  AclFilter filter;
  static constexpr bool dry_run = true;  ///< It changes nothing, so it may be repeated.
  REGENT_FIELDS(filter)
};

/// Only what really changes, or in a dry run would. Both are sorted.
struct AclsAltered {
  std::vector<Acl> added;
  std::vector<Acl> removed;
  REGENT_FIELDS(added, removed)
};

/// Adds first and removes afterwards. Adding an ACL that exists or removing one that does not is no
/// error. Fails as `unsupported` on a cluster without an authorizer.
struct AlterAcls {
  using Reply = AclsAltered;
  std::vector<Acl> add;
  std::vector<Acl> remove;
  std::vector<AclFilter> remove_matching;  ///< These spare what `add` names.
  bool dry_run = false;
  REGENT_FIELDS(add, remove, remove_matching, dry_run)
};

struct UserList {
  std::vector<CredentialInfo> credentials;  ///< Sorted.
  REGENT_FIELDS(credentials)
};

struct ListUsers {
  using Reply = UserList;
  std::optional<std::string> user;  ///< None means all. An unknown user has no credentials.
  static constexpr bool dry_run = true;
  REGENT_FIELDS(user)
};

/// Replies with all the credentials that the users it names have afterwards. Removing one that does
/// not exist fails as not_found.
struct AlterUsers {
  using Reply = UserList;
  std::vector<SaltedCredential> set;
  std::vector<CredentialId> remove;
  bool dry_run = false;
  REGENT_FIELDS(set, remove, dry_run)
};

struct QuotaList {
  std::vector<Quota> quotas;  ///< Sorted by entity.
  REGENT_FIELDS(quotas)
};

struct ListQuotas {
  using Reply = QuotaList;
  std::optional<QuotaEntity> entity;  ///< Exactly this one. None means all.
  static constexpr bool dry_run = true;
  REGENT_FIELDS(entity)
};

/// Replies with the values that each entity it names has afterwards, which may be none.
struct AlterQuotas {
  using Reply = QuotaList;
  std::vector<QuotaChange> changes;
  bool dry_run = false;
  REGENT_FIELDS(changes, dry_run)
};

// Each of these checks a request, and gives its reply on a cluster that holds `now`. Regent's
// controller and the backend for Apache Kafka share them, so that both refuse in the same words.

Result<AclsAltered> outcome_of(const AlterAcls& request, const AclSet& now);
/// It does not look into the salted passwords; stored_credential() checks those.
Result<UserList> outcome_of(const AlterUsers& request, const std::vector<CredentialInfo>& now);
Result<QuotaList> outcome_of(const AlterQuotas& request, const QuotaMap& now);

}  // namespace regent
