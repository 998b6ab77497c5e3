#include "cluster/model/authorizer.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "cluster/model/ip_address.h"

namespace regent {
namespace {

/// Finds the ACLs of one pattern in an AclSet, or those of one principal on it, without copying.
struct AclKey {
  ResourceKind kind;
  PatternType type;
  std::string_view name;
  std::optional<std::string_view> principal;

  friend std::strong_ordering operator<=>(const AclKey& key, const Acl& acl) {
    const auto order = std::tuple(key.kind, key.type, key.name) <=>
                       std::tuple(acl.resource_type, acl.pattern_type, std::string_view(acl.name));
    return std::is_neq(order) || !key.principal
               ? order
               : *key.principal <=> std::string_view(acl.principal);
  }
};

/// Calls `visit(acl)` for each ACL under the key.
void for_each_acl(const AclSet& acls, const AclKey& key, auto&& visit) {
  for (auto at = acls.lower_bound(key); at != acls.end() && std::is_eq(key <=> *at); ++at) {
    visit(*at);
  }
}

/// Calls `visit(key)` for each stored pattern that covers the resource, narrowest first.
void for_each_pattern(const AclSet& acls, ResourceKind kind, std::string_view name, auto&& visit) {
  const AclKey exact{kind, PatternType::literal, name};
  if (name != acl_wildcard && acls.contains(exact)) visit(exact);
  // The last prefix that sorts at or before `rest` is either a prefix of it, or shows how much of
  // `rest` any other prefix can share.
  for (std::string_view rest = name; !rest.empty();) {
    const auto after = acls.upper_bound(AclKey{kind, PatternType::prefixed, rest});
    if (after == acls.begin()) break;
    const Acl& before = *std::prev(after);
    if (before.resource_type != kind || before.pattern_type != PatternType::prefixed) break;
    rest = {rest.begin(), std::ranges::mismatch(rest, before.name).in1};
    if (rest.empty() || rest.size() < before.name.size()) continue;
    visit(AclKey{kind, PatternType::prefixed, rest});
    rest.remove_suffix(1);
  }
  const AclKey wildcard{kind, PatternType::literal, acl_wildcard};
  if (acls.contains(wildcard)) visit(wildcard);
}

}  // namespace

std::int32_t bit_of(AclOperation operation) {
  constexpr int code_of_all = 2;
  return 1 << (static_cast<int>(operation) + code_of_all);
}

std::optional<bool> read_only_verdict(AclOperation operation, ResourceKind kind) {
  if (operation == AclOperation::read && kind == ResourceKind::topic) return std::nullopt;
  return operation == AclOperation::describe || operation == AclOperation::describe_configs;
}

bool concerns_operation(const Acl& acl, AclOperation operation) {
  using enum AclOperation;
  const AclOperation held = acl.operation;
  if (held == all || held == operation) return true;
  if (acl.permission == AclPermission::deny) return false;
  if (operation == describe_configs) return held == alter_configs;
  return operation == describe &&
         (held == read || held == write || held == delete_resource || held == alter);
}

bool concerns_host(const Acl& acl, std::string_view host) {
  if (acl.host == acl_wildcard || acl.host == host) return true;
  const auto range = parse_ip_range(acl.host);
  return range && range->contains(parse_ip_address(host).value_or(""));
}

AccessDecision Authorizer::authorize(const Requester& who, AclOperation operation,
                                     ResourceKind kind, std::string_view name) const {
  if (settings_.super_users.contains(who.principal)) return {true, AccessRule::super_user};
  if (settings_.read_only_users.contains(who.principal)) {
    if (const auto verdict = read_only_verdict(operation, kind))
      return {*verdict, AccessRule::read_only_user};
  }
  bool has_acls = false;
  const Acl* allowing = nullptr;
  const Acl* denying = nullptr;
  const auto weigh = [&](const Acl& acl) {
    const Acl*& first = acl.permission == AclPermission::deny ? denying : allowing;
    if (first == nullptr && concerns_operation(acl, operation) && concerns_host(acl, who.host)) {
      first = &acl;
    }
  };
  for_each_pattern(acls_, kind, name, [&](AclKey key) {
    has_acls = true;
    for (const std::string_view principal : {std::string_view(who.principal), every_user}) {
      key.principal = principal;
      for_each_acl(acls_, key, weigh);
    }
  });
  if (denying != nullptr) return {false, AccessRule::deny_acl, denying};
  if (allowing != nullptr) return {true, AccessRule::allow_acl, allowing};
  if (has_acls) return {false, AccessRule::no_matching_acl};
  return {settings_.allow_everyone, AccessRule::no_acls};
}

bool Authorizer::allows_on_some(const Requester& who, AclOperation operation,
                                ResourceKind kind) const {
  // Kafka finds out about super users and allow_everyone by trying this very name.
  if (authorize(who, operation, kind, "hardcode")) return true;
  std::vector<const Acl*> allowing;
  std::vector<const Acl*> denying;
  for (auto at = acls_.lower_bound(AclKey{kind, PatternType::literal, ""});
       at != acls_.end() && at->resource_type == kind; ++at) {
    // Here, unlike in authorize(), Kafka lets no operation imply another.
    if ((at->operation == operation || at->operation == AclOperation::all) &&
        (at->principal == who.principal || at->principal == every_user) &&
        concerns_host(*at, who.host)) {
      (at->permission == AclPermission::deny ? denying : allowing).push_back(&*at);
    }
  }
  const auto is_wildcard = [](const Acl* acl) {
    return acl->pattern_type == PatternType::literal && acl->name == acl_wildcard;
  };
  if (std::ranges::any_of(denying, is_wildcard)) return false;
  return std::ranges::any_of(allowing, [&](const Acl* allow) {
    return is_wildcard(allow) || std::ranges::none_of(denying, [&](const Acl* deny) {
             return deny->covers(allow->name) && (deny->pattern_type == PatternType::prefixed ||
                                                  allow->pattern_type == PatternType::literal);
           });
  });
}

std::int32_t Authorizer::authorized_operations(const Requester& who, ResourceKind kind,
                                               std::string_view name) const {
  std::int32_t bits = 0;
  for (const AclOperation operation : operations_of(kind)) {
    if (authorize(who, operation, kind, name)) bits |= bit_of(operation);
  }
  return bits;
}

std::vector<const Acl*> Authorizer::covering(ResourceKind kind, std::string_view name) const {
  std::vector<const Acl*> found;
  for_each_pattern(acls_, kind, name, [&](const AclKey& key) {
    for_each_acl(acls_, key, [&](const Acl& acl) { found.push_back(&acl); });
  });
  return found;
}

std::int32_t all_operations_of(ResourceKind kind) {
  std::int32_t bits = 0;
  for (const AclOperation operation : operations_of(kind)) bits |= bit_of(operation);
  return bits;
}

}  // namespace regent
