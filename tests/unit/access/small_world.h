#pragma once

// So few names, users and hosts that random ACLs overlap, and every question can be tried.

#include <algorithm>

#include "cluster/model/authorizer.h"
#include "tests/sim/world/random.h"

namespace regent::small_world {

using enum AclOperation;

inline constexpr ResourceKind topic = ResourceKind::topic;
inline const std::vector<std::string> names{"a", "ab", "abc", "abd", "ac", "b", "ba", "c"};
inline const std::vector<std::string> users{"User:x", "User:y", "User:z"};
inline const std::vector<std::string> hosts{"10.0.0.1", "10.0.0.2", "10.9.9.9", "192.0.2.1"};

inline Acl random_acl(sim::Random& random) {
  Acl acl{
      .resource_type = random.pick({ResourceKind::topic, ResourceKind::topic, ResourceKind::group}),
      .pattern_type = random.pick({PatternType::literal, PatternType::prefixed}),
      .name = random.pick({"a", "ab", "abc", "ac", "b", "*"}),
      .principal = random.pick({"User:x", "User:y", "User:*"}),
      .host = random.pick({"*", "*", "*", "10.0.0.1", "10.0.0.0/8"}),
      .operation = random.pick({all, read, write, describe, alter_configs}),
      .permission = random.percent(30) ? AclPermission::deny : AclPermission::allow};
  if (acl.name == acl_wildcard) acl.pattern_type = PatternType::literal;
  return acl;
}

inline AclSet random_acls(sim::Random& random, std::int64_t most) {
  AclSet acls;
  for (auto left = random.between(std::int64_t{0}, most); left > 0; --left) {
    acls.insert(random_acl(random));
  }
  return acls;
}

/// Calls `visit(requester, operation, name)` for every question about a topic.
void for_each_question(auto&& visit) {
  for (const std::string& user : users) {
    for (const std::string& host : hosts) {
      for (const AclOperation operation : {read, describe, describe_configs}) {
        for (const std::string& name : names) visit(Requester{user, host}, operation, name);
      }
    }
  }
}

inline Acl allow(std::string principal, AclOperation operation, ResourceKind kind,
                 std::string name) {
  return {.resource_type = kind,
          .name = std::move(name),
          .principal = std::move(principal),
          .operation = operation};
}

inline Acl as_denial(Acl acl) {
  acl.permission = AclPermission::deny;
  return acl;
}

}  // namespace regent::small_world
