#include "cluster/wire/access_terms.h"

#include "cluster/base/text.h"

namespace regent::wire {
namespace {

/// Kafka's code for the first value of one of the model's enums. The others follow in order.
template <class Term>
constexpr int first_code = 2;
template <>
constexpr int first_code<PatternType> = 3;
template <>
constexpr int first_code<PatternFilter> = 1;
template <>
constexpr int first_code<ScramMechanism> = 1;

template <class Term>
std::int8_t code_of(Term term) {
  return static_cast<std::int8_t>(static_cast<int>(term) + first_code<Term>);
}

template <class Term>
std::int8_t code_of(const std::optional<Term>& term) {
  return term ? code_of(*term) : acl_any;
}

template <class Term>
Status read_code(std::int8_t code, std::string_view what, Term& term) {
  const int index = code - first_code<Term>;
  if (index < 0 || name_of(Term{index}).empty()) {
    return fail(ErrorCode::invalid_input, "{} is not the code of {}", static_cast<int>(code), what);
  }
  term = Term{index};
  return {};
}

template <class Term>
Status read_code(std::int8_t code, std::string_view what, std::optional<Term>& term) {
  return code == acl_any ? Status() : read_code(code, what, term.emplace());
}

/// An ACL and a filter have the same parts, in the model and on the wire.
template <class Message>
Message acl_message(const auto& acl) {
  return {.type = AclResourceType{code_of(acl.resource_type)},
          .name = acl.name,
          .pattern = AclPatternType{code_of(acl.pattern_type)},
          .principal = acl.principal,
          .host = acl.host,
          .operation = code_of(acl.operation),
          .permission = code_of(acl.permission)};
}

template <class Model>
Result<Model> read_acl_message(const auto& message) {
  Model acl{.name = message.name, .principal = message.principal, .host = message.host};
  REGENT_TRY(read_code(raw(message.type), "a resource type", acl.resource_type));
  REGENT_TRY(read_code(raw(message.pattern), "a pattern type", acl.pattern_type));
  REGENT_TRY(read_code(message.operation, "an operation", acl.operation));
  REGENT_TRY(read_code(message.permission, "a permission", acl.permission));
  return acl;
}

}  // namespace

AclBinding to_wire(const Acl& acl) { return acl_message<AclBinding>(acl); }

Result<Acl> from_wire(const AclBinding& binding) { return read_acl_message<Acl>(binding); }

AclBindingFilter to_wire(const AclFilter& filter) { return acl_message<AclBindingFilter>(filter); }

Result<AclFilter> from_wire(const AclBindingFilter& filter) {
  return read_acl_message<AclFilter>(filter);
}

std::vector<DescribeAclsResponse::Resource> to_wire(const std::vector<Acl>& acls) {
  std::vector<DescribeAclsResponse::Resource> resources;
  for (const Acl& acl : acls) {
    const AclBinding binding = to_wire(acl);
    if (resources.empty() || resources.back().type != binding.type ||
        resources.back().pattern != binding.pattern || resources.back().name != binding.name) {
      resources.push_back({binding.type, binding.name, binding.pattern});
    }
    resources.back().acls.push_back(
        {binding.principal, binding.host, binding.operation, binding.permission});
  }
  return resources;
}

Result<AclSet> from_wire(const std::vector<DescribeAclsResponse::Resource>& resources) {
  AclSet acls;
  for (const DescribeAclsResponse::Resource& resource : resources) {
    for (const DescribeAclsResponse::Acl& entry : resource.acls) {
      REGENT_ASSIGN(
          acl, from_wire(AclBinding{resource.type, resource.name, resource.pattern, entry.principal,
                                    entry.host, entry.operation, entry.permission}));
      acls.insert(std::move(acl));
    }
  }
  return acls;
}

ScramCode to_wire(ScramMechanism mechanism) { return ScramCode{code_of(mechanism)}; }

Result<ScramMechanism> from_wire(ScramCode code) {
  ScramMechanism mechanism{};
  REGENT_TRY(read_code(raw(code), "a SCRAM mechanism", mechanism));
  return mechanism;
}

std::vector<EntityPart> to_wire(const QuotaEntity& entity) {
  std::vector<EntityPart> parts;
  if (entity.has_user()) parts.push_back({std::string(user_entity), entity.user});
  if (entity.has_client_id()) parts.push_back({std::string(client_id_entity), entity.client_id});
  if (entity.has_ip()) parts.push_back({std::string(ip_entity), entity.ip});
  return parts;
}

Result<QuotaEntity> from_wire(const std::vector<EntityPart>& parts) {
  QuotaEntity entity;
  for (const EntityPart& part : parts) {
    if (part.type == user_entity && !entity.has_user()) {
      entity.user = part.name;
      entity.default_user = !part.name;
    } else if (part.type == client_id_entity && !entity.has_client_id()) {
      entity.client_id = part.name;
      entity.default_client_id = !part.name;
    } else if (part.type == ip_entity && !entity.has_ip()) {
      entity.ip = part.name;
      entity.default_ip = !part.name;
    } else {
      return fail(ErrorCode::invalid_input, "the quota entity type '{}' is unknown or repeated",
                  printable(part.type));
    }
  }
  return entity;
}

}  // namespace regent::wire
