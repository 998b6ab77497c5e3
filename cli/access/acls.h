#pragma once

// The flags of kafka-acls.sh, and the ACLs that they stand for.

#include "cli/access/common.h"

namespace regent {

namespace acl_flags {
constexpr RepeatedFlag topic{"--topic", "NAME", "A topic, or * for all"};
constexpr RepeatedFlag group{"--group", "NAME", "A consumer group, or * for all"};
constexpr Toggle cluster{"--cluster", "The cluster itself"};
constexpr RepeatedFlag transactional_id{"--transactional-id", "ID", "A transactional id, or *"};
constexpr RepeatedFlag delegation_token{"--delegation-token", "ID", "A delegation token, or *"};
constexpr RepeatedFlag user_principal{"--user-principal", "PRINCIPAL",
                                      "A user for whom tokens are made"};
constexpr ChoiceFlag<PatternFilter> pattern_type{
    "--resource-pattern-type", "literal|prefixed|any|match",
    "How the names are meant (default literal); match finds all that cover a name"};

constexpr RepeatedFlag allow_principal{"--allow-principal", "PRINCIPAL",
                                       "Who is allowed, as in User:alice or User:*"};
constexpr RepeatedFlag deny_principal{"--deny-principal", "PRINCIPAL",
                                      "Who is denied, whatever else allows it"};
constexpr RepeatedFlag allow_host{"--allow-host", "ADDRESS",
                                  "Allowed only from this address or range"};
constexpr RepeatedFlag deny_host{"--deny-host", "ADDRESS",
                                 "Denied only from this address or range"};
constexpr RepeatedFlag operation{"--operation", "OPERATION",
                                 "Read, Write, Create, Delete, Alter, Describe... (default All)"};
constexpr Toggle producer{"--producer", "The operations that a producer needs"};
constexpr Toggle consumer{"--consumer", "The operations that a consumer needs"};
constexpr Toggle idempotent{"--idempotent", "With --producer: also IdempotentWrite on the cluster"};
constexpr RepeatedFlag principal{"--principal", "PRINCIPAL",
                                 "Whose ACLs to list or remove, or whom to check"};

constexpr TextFlag host{"--host", "ADDRESS", "With --check: where the client connects from"};
constexpr TextFlag super_users{"--super-users", "LIST",
                               "With --check: the brokers' super.users, which Kafka hides"};
constexpr ChoiceFlag<std::string> allow_everyone{
    "--allow-everyone", "true|false",
    "With --check: their allow.everyone.if.no.acl.found, which Kafka hides"};
}  // namespace acl_flags

/// One resource of the command line.
struct AclTarget {
  ResourceKind kind = ResourceKind::topic;
  std::string name;
  PatternFilter pattern = PatternFilter::literal;
  /// From --operation, --producer and --consumer. Empty if the role has no use for the resource.
  std::set<AclOperation> operations;
  /// Each principal with each of its hosts and each operation.
  AclSet acls;

  /// Matches every ACL of the resource.
  AclFilter filter() const {
    return {.resource_type = kind, .pattern_type = pattern, .name = name};
  }
  /// Matches `entry`, one of `acls`, on whatever patterns the resource stands for.
  AclFilter filter(const Acl& entry) const;
};

/// The rules between flags that kafka-acls.sh has too.
Status check_acl_flags(const Arguments& args);
Result<std::vector<AclTarget>> acl_targets(const Arguments& args);
/// The values of one of the flags that take principals.
Result<std::vector<std::string>> principals_in(const Arguments& args, const RepeatedFlag& flag);

/// Fails as invalid_usage for an ACL that Kafka would store, but that could never match a client.
Status check_can_match(const Acl& acl);

/// Fails as `unsupported` on a cluster without an authorizer.
Result<std::vector<Acl>> read_all_acls(Context& context);
/// Those that match any of the filters.
std::vector<Acl> acls_matching(const std::vector<Acl>& acls, const std::vector<AclFilter>& filters);

// acl_views.cpp

/// As Kafka's classes print themselves.
std::string kafka_pattern_text(ResourceKind kind, std::string_view name, std::string_view type);
std::string kafka_pattern_text(const Acl& acl);
std::string kafka_entry_text(const Acl& acl);
/// The lines of kafka-acls.sh --list. `acls` must be sorted, as for the next two.
std::string kafka_acl_lines(const std::vector<Acl>& acls);
/// A row for each principal, host and permission of each pattern.
std::string acl_table(const std::vector<Acl>& acls, std::string_view indent = {});
/// The `regent acls` commands that add or remove exactly these, without the cluster's flags.
std::vector<std::string> acl_commands(const FlagSpec& action, const std::vector<Acl>& acls);

// acl_check.cpp

Result<ExitCode> check_acls(Context& context, const std::vector<AclTarget>& targets);

/// The flag that names a resource of this kind. The cluster has none with a value.
const RepeatedFlag* flag_for_resource(ResourceKind kind);

}  // namespace regent
