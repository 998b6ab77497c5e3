#pragma once

// Access control lists, as Apache Kafka has them. authorizer.h says what they allow.

#include <set>
#include <string>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

// These enums are in the order of Kafka's codes, which cluster/wire/access_terms.h relies on.

REGENT_ENUM(ResourceKind, topic, group, cluster, transactional_id, delegation_token, user)
REGENT_ENUM(PatternType, literal, prefixed)
/// `any` takes both types as they are stored. `match` takes every pattern that covers the name.
REGENT_ENUM(PatternFilter, any, match, literal, prefixed)
REGENT_ENUM(AclPermission, deny, allow)

// Written out, because one name is a keyword.
// clang-format off
enum class AclOperation {
  all, read, write, create, delete_resource, alter, describe, cluster_action, describe_configs,
  alter_configs, idempotent_write, create_tokens, describe_tokens, two_phase_commit
};
// clang-format on
constexpr std::string_view enum_names(AclOperation) {
  return "all, read, write, create, delete, alter, describe, cluster_action, describe_configs, "
         "alter_configs, idempotent_write, create_tokens, describe_tokens, two_phase_commit";
}

/// The only name that the cluster has as a resource.
inline constexpr std::string_view cluster_resource = "kafka-cluster";
/// As a literal name it covers every resource of its kind, and as a host every address.
inline constexpr std::string_view acl_wildcard = "*";
inline constexpr std::string_view every_user = "User:*";
/// Whoever connects without logging in.
inline constexpr std::string_view anonymous_user = "User:ANONYMOUS";

/// The order of the fields makes a sorted set of ACLs the authorizer's index.
struct Acl {
  ResourceKind resource_type = ResourceKind::topic;
  PatternType pattern_type = PatternType::literal;
  std::string name;
  std::string principal;   ///< As in "User:alice".
  std::string host = "*";  ///< An address, a range such as 10.0.0.0/8, or "*".
  AclOperation operation = AclOperation::read;
  AclPermission permission = AclPermission::allow;

  /// Whether its pattern takes in the resource with that name.
  bool covers(std::string_view resource) const;
  auto operator<=>(const Acl&) const = default;
  REGENT_FIELDS(resource_type, pattern_type, name, principal, host, operation, permission)
};

using AclSet = std::set<Acl, std::less<>>;

/// A part that is left out matches anything. One that is given must be equal: "*" finds only "*".
struct AclFilter {
  std::optional<ResourceKind> resource_type;
  PatternFilter pattern_type = PatternFilter::any;
  std::optional<std::string> name;
  std::optional<std::string> principal;
  std::optional<std::string> host;
  std::optional<AclOperation> operation;
  std::optional<AclPermission> permission;

  bool matches(const Acl& acl) const;
  bool operator==(const AclFilter&) const = default;
  REGENT_FIELDS(resource_type, pattern_type, name, principal, host, operation, permission)
};

/// The filter that matches `acl` and nothing else.
AclFilter filter_for(const Acl& acl);

/// Refuses, as invalid_input, the ACLs that Kafka refuses to store.
Status check_acl(const Acl& acl);

/// The operations that mean something for this kind of resource, without `all`.
std::vector<AclOperation> operations_of(ResourceKind kind);

/// As Kafka's documentation and Strimzi write it: "DescribeConfigs".
std::string title_of(AclOperation operation);
/// Takes "DescribeConfigs", "DESCRIBE_CONFIGS" and "describe-configs" alike.
std::optional<AclOperation> operation_named(std::string_view name);

/// As in "topic orders", "topics starting with app-", "every group" or "the cluster". Printable.
std::string describe_pattern(ResourceKind kind, PatternType type, std::string_view name);
/// As in "allow User:alice Read on topic orders from 10.0.0.7". Printable.
std::string describe_acl(const Acl& acl);

}  // namespace regent
