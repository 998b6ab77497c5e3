#include "cluster/security/permissions.h"

#include "cluster/base/text.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

/// The nearest that ACL operations come to a role's rights, which are given by request.
bool is_within_role(Role role, AclOperation operation, ResourceKind kind) {
  using enum AclOperation;
  if (role == Role::reader) return read_only_verdict(operation, kind).value_or(true);
  if (role != Role::application) return true;
  if (kind == ResourceKind::cluster) return operation == idempotent_write;
  return operation == read || operation == write || operation == describe;
}

/// Socket addresses put an IPv6 host in brackets, and may give its zone.
std::string_view bare_address(std::string_view host) {
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return host.substr(0, host.find('%'));
}

}  // namespace

Permissions::Permissions(Role role, std::string_view user, std::string_view host,
                         const AclSet& acls, const std::optional<AuthorizerSettings>& authorizer)
    : role_(role),
      requester_{fmt::format("User:{}", user), canonical_host(bare_address(host))},
      acls_(&acls),
      authorizer_(&authorizer) {}

bool Permissions::decide(AclOperation operation, ResourceKind kind, std::string_view name) const {
  if (!follow_acls()) return is_within_role(role_, operation, kind);
  if (role_ == Role::reader) {
    if (const std::optional<bool> verdict = read_only_verdict(operation, kind)) return *verdict;
  }
  return Authorizer(*acls_, **authorizer_).authorize(requester_, operation, kind, name).allowed;
}

bool Permissions::allow_idempotent_writes() const {
  return allow_on_cluster(AclOperation::idempotent_write) ||
         (role_ != Role::reader &&
          Authorizer(*acls_, **authorizer_)
              .allows_on_some(requester_, AclOperation::write, ResourceKind::topic));
}

std::int32_t Permissions::operations_on(ResourceKind kind, std::string_view name) const {
  std::int32_t bits = 0;
  for (const AclOperation operation : operations_of(kind)) {
    if (decide(operation, kind, name)) bits |= bit_of(operation);
  }
  return bits;
}

std::int32_t Permissions::operations_on_cluster() const {
  if (!decide(AclOperation::describe, ResourceKind::cluster, cluster_resource)) return 0;
  return operations_on(ResourceKind::cluster, cluster_resource);
}

std::string Permissions::lack(AclOperation operation, ResourceKind kind,
                              std::string_view name) const {
  constexpr std::size_t longest_name = 255;
  name = name.substr(0, longest_name);
  return fmt::format("{} from {} lacks {} on {}{}", printable(requester_.principal),
                     requester_.host, title_of(operation),
                     describe_pattern(kind, PatternType::literal, name),
                     role_ == Role::reader ? ", and is in regent.readonly.users" : "");
}

}  // namespace regent
