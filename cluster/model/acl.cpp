#include "cluster/model/acl.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/model/ip_address.h"

namespace regent {

bool Acl::covers(std::string_view resource) const {
  if (pattern_type == PatternType::prefixed) return resource.starts_with(name);
  return name == resource || name == acl_wildcard;
}

bool AclFilter::matches(const Acl& acl) const {
  const auto agrees = [](const auto& wanted, const auto& held) {
    return !wanted || *wanted == held;
  };
  if (!agrees(resource_type, acl.resource_type) || !agrees(principal, acl.principal) ||
      !agrees(host, acl.host) || !agrees(operation, acl.operation) ||
      !agrees(permission, acl.permission)) {
    return false;
  }
  if (pattern_type == PatternFilter::match) return !name || acl.covers(*name);
  const bool same_type =
      (pattern_type == PatternFilter::literal) == (acl.pattern_type == PatternType::literal);
  return (pattern_type == PatternFilter::any || same_type) && agrees(name, acl.name);
}

AclFilter filter_for(const Acl& acl) {
  const bool literal = acl.pattern_type == PatternType::literal;
  return {.resource_type = acl.resource_type,
          .pattern_type = literal ? PatternFilter::literal : PatternFilter::prefixed,
          .name = acl.name,
          .principal = acl.principal,
          .host = acl.host,
          .operation = acl.operation,
          .permission = acl.permission};
}

Status check_acl(const Acl& acl) {
  // The Kafka protocol cannot carry a longer string, and would cut it to another name.
  constexpr std::size_t longest = 32'767;
  if (std::max({acl.name.size(), acl.principal.size(), acl.host.size()}) > longest) {
    return fail(ErrorCode::invalid_input, "an ACL's name, principal and host may have {} bytes",
                longest);
  }
  if (acl.name.empty()) return Error{ErrorCode::invalid_input, "an ACL needs a resource name"};
  if (acl.resource_type == ResourceKind::cluster && acl.name != cluster_resource) {
    return fail(ErrorCode::invalid_input, "the cluster's name in an ACL is always {}, not '{}'",
                cluster_resource, printable(acl.name));
  }
  if (acl.principal.find(':') == std::string::npos) {
    return fail(ErrorCode::invalid_input, "the principal '{0}' lacks a type, as in User:{0}",
                printable(acl.principal));
  }
  if (acl.host.empty()) return Error{ErrorCode::invalid_input, "an ACL needs a host, or * for all"};
  if (acl.host.find('/') != std::string::npos && !parse_ip_range(acl.host)) {
    return fail(ErrorCode::invalid_input, "'{}' is not a range of addresses such as 10.0.0.0/8",
                printable(acl.host));
  }
  return {};
}

std::vector<AclOperation> operations_of(ResourceKind kind) {
  using enum AclOperation;
  switch (kind) {
    case ResourceKind::topic:
      return {read,  write,    create,           delete_resource,
              alter, describe, describe_configs, alter_configs};
    case ResourceKind::group:
      return {read, delete_resource, describe, describe_configs, alter_configs};
    case ResourceKind::cluster:
      return {create,           alter,         describe,        cluster_action,
              describe_configs, alter_configs, idempotent_write};
    case ResourceKind::transactional_id:
      return {write, describe, two_phase_commit};
    case ResourceKind::delegation_token:
      return {describe};
    case ResourceKind::user:
      return {create_tokens, describe_tokens};
  }
  return {};
}

std::string title_of(AclOperation operation) {
  std::string title;
  for (const std::string_view word : split(name_of(operation), '_')) {
    title += static_cast<char>(word.front() - 'a' + 'A');
    title += word.substr(1);
  }
  return title;
}

std::optional<AclOperation> operation_named(std::string_view name) {
  std::string wanted = lower_case(name);
  std::erase_if(wanted, [](char letter) { return letter == '_' || letter == '-'; });
  for (int index = 0; !name_of(AclOperation{index}).empty(); ++index) {
    if (lower_case(title_of(AclOperation{index})) == wanted) return AclOperation{index};
  }
  return std::nullopt;
}

std::string describe_pattern(ResourceKind kind, PatternType type, std::string_view name) {
  if (kind == ResourceKind::cluster) return "the cluster";
  std::string noun(name_of(kind));
  std::ranges::replace(noun, '_', ' ');
  if (type == PatternType::prefixed) {
    return fmt::format("{}s starting with {}", noun, printable(name));
  }
  return name == acl_wildcard ? "every " + noun : fmt::format("{} {}", noun, printable(name));
}

std::string describe_acl(const Acl& acl) {
  return fmt::format("{} {} {} on {}{}", name_of(acl.permission), printable(acl.principal),
                     title_of(acl.operation),
                     describe_pattern(acl.resource_type, acl.pattern_type, acl.name),
                     acl.host == acl_wildcard ? "" : " from " + printable(acl.host));
}

}  // namespace regent
