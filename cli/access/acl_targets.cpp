// From the flags of kafka-acls.sh to ACLs and filters.

#include <algorithm>

#include "admin/rules/access_check.h"
#include "cli/access/acls.h"
#include "cluster/model/ip_address.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

Result<std::set<AclOperation>> operations_given(const Arguments& args, ResourceKind kind) {
  if (!args.has(acl_flags::operation)) return std::set{AclOperation::all};
  std::vector<AclOperation> valid = operations_of(kind);
  valid.push_back(AclOperation::all);
  std::set<AclOperation> operations;
  for (const std::string& name : args[acl_flags::operation]) {
    const auto operation = operation_named(trim(name));
    if (!operation || std::ranges::count(valid, *operation) == 0) {
      return usage_error("--operation: '{}' does not apply to {}, which takes {}", printable(name),
                         flag_for_resource(kind) != nullptr ? flag_for_resource(kind)->name
                                                            : acl_flags::cluster.name,
                         join(texts_of(valid, title_of), ", "));
    }
    operations.insert(*operation);
  }
  return operations;
}

std::set<AclOperation> operations_of_roles(const Arguments& args, ResourceKind kind) {
  using enum AclOperation;
  std::set<AclOperation> operations;
  if (args.has(acl_flags::producer)) {
    if (kind == ResourceKind::topic) operations = {write, describe, create};
    if (kind == ResourceKind::transactional_id) operations = {write, describe};
    if (kind == ResourceKind::cluster && args.has(acl_flags::idempotent)) {
      operations = {idempotent_write};
    }
  }
  if (args.has(acl_flags::consumer)) {
    if (kind == ResourceKind::topic) operations.insert({read, describe});
    if (kind == ResourceKind::group) operations.insert(read);
  }
  return operations;
}

Status add_target_acls(const Arguments& args, AclPermission permission, AclTarget& target) {
  using namespace acl_flags;
  const bool allows = permission == AclPermission::allow;
  REGENT_ASSIGN(principals, principals_in(args, allows ? allow_principal : deny_principal));
  std::vector<std::string> hosts = args[allows ? allow_host : deny_host];
  if (hosts.empty()) hosts.emplace_back(acl_wildcard);
  const PatternType type =
      target.pattern == PatternFilter::prefixed ? PatternType::prefixed : PatternType::literal;
  for (const std::string& who : principals) {
    for (const std::string& from : hosts) {
      for (const AclOperation each : target.operations) {
        target.acls.insert(
            Acl{target.kind, type, target.name, who, std::string(trim(from)), each, permission});
      }
    }
  }
  return {};
}

}  // namespace

const RepeatedFlag* flag_for_resource(ResourceKind kind) {
  using namespace acl_flags;
  constexpr const RepeatedFlag* by_kind[] = {
      &topic, &group, nullptr, &transactional_id, &delegation_token, &user_principal};
  return by_kind[static_cast<int>(kind)];
}

AclFilter AclTarget::filter(const Acl& entry) const {
  AclFilter exact = filter_for(entry);
  exact.pattern_type = pattern;
  return exact;
}

Status check_acl_flags(const Arguments& args) {
  using namespace acl_flags;
  REGENT_TRY(args.excludes(access_flags::list, {producer, consumer, allow_principal, allow_host,
                                                deny_principal, deny_host}));
  REGENT_TRY(args.excludes(producer, {operation, deny_principal, deny_host}));
  REGENT_TRY(args.excludes(consumer, {operation, deny_principal, deny_host}));
  REGENT_TRY(args.needs(producer, {topic}));
  REGENT_TRY(args.needs(idempotent, {producer}));
  REGENT_TRY(args.needs(consumer, {topic, group}));
  if (!args.has(producer)) REGENT_TRY(args.excludes(consumer, {cluster, transactional_id}));
  for (const FlagSpec& action :
       list_of(access_flags::list, access_flags::add, access_flags::remove)) {
    REGENT_TRY(args.excludes(action, {host, super_users, allow_everyone}));
  }
  const PatternFilter type = args[pattern_type].value_or(PatternFilter::literal);
  if (args.has(access_flags::add) && (type == PatternFilter::any || type == PatternFilter::match)) {
    return usage_error("an ACL is literal or prefixed; '{}' is for --list and --remove",
                       name_of(type));
  }
  return {};
}

Result<std::vector<std::string>> principals_in(const Arguments& args, const RepeatedFlag& flag) {
  std::vector<std::string> principals = texts_of(args[flag], trim);
  for (const std::string& principal : principals) {
    if (principal.find(':') != std::string::npos) continue;
    return fail(ErrorCode::invalid_input, "{0}: '{1}' lacks a type; write User:{1}", flag.name,
                printable(principal));
  }
  return principals;
}

Result<std::vector<AclTarget>> acl_targets(const Arguments& args) {
  std::vector<AclTarget> targets;
  const PatternFilter pattern = args[acl_flags::pattern_type].value_or(PatternFilter::literal);
  for (int index = 0; !name_of(ResourceKind{index}).empty(); ++index) {
    const ResourceKind kind{index};
    if (const RepeatedFlag* flag = flag_for_resource(kind)) {
      const auto names = texts_of(args[*flag], trim);
      for (const std::string& name : std::set(names.begin(), names.end())) {
        targets.push_back({kind, name, pattern});
      }
    } else if (args.has(acl_flags::cluster) || args.has(acl_flags::idempotent)) {
      targets.push_back({kind, std::string(cluster_resource), PatternFilter::literal});
    }
  }
  const bool has_role = args.has(acl_flags::producer) || args.has(acl_flags::consumer);
  for (AclTarget& target : targets) {
    REGENT_ASSIGN(given, operations_given(args, target.kind));
    target.operations = has_role ? operations_of_roles(args, target.kind) : given;
    REGENT_TRY(add_target_acls(args, AclPermission::allow, target));
    REGENT_TRY(add_target_acls(args, AclPermission::deny, target));
  }
  return targets;
}

Status check_can_match(const Acl& acl) {
  const std::string host = printable(acl.host);
  if (acl.host != acl_wildcard && acl.host.find('/') == std::string::npos) {
    if (!parse_ip_address(acl.host)) {
      return usage_error("'{}' would match no client: an ACL's host is an IP address", host);
    }
    if (canonical_host(acl.host) != acl.host) {
      return usage_error("'{}' would match no client: Kafka compares the text, so write {}", host,
                         canonical_host(acl.host));
    }
  }
  if (lower_case(acl.principal).starts_with("user:") && !acl.principal.starts_with("User:")) {
    return usage_error("'{}' would match no client: write User: in just that case",
                       printable(acl.principal));
  }
  if (acl.principal == "User:") return usage_error("'User:' lacks a name; User:* is everyone");
  if (acl.principal.ends_with('*') && !acl.principal.ends_with(":*")) {
    return usage_error("'{}' is no pattern: an ACL is for one principal, or for User:*",
                       printable(acl.principal));
  }
  if (acl.pattern_type == PatternType::literal && acl.name == acl_wildcard) return {};
  if (acl.name.ends_with('*')) {
    return usage_error(
        "'{}' is no pattern: give the start of the names with --resource-pattern-type prefixed, or "
        "* alone as a literal for all",
        printable(acl.name));
  }
  // A prefix may be "." or "..", so it is tried as part of a longer name.
  if (acl.resource_type == ResourceKind::topic && !check_topic_name(acl.name) &&
      !check_topic_name(acl.name + "x")) {
    return usage_error("no topic can be named '{}'; give --topic once for each topic",
                       printable(acl.name));
  }
  return {};
}

Result<std::vector<Acl>> read_all_acls(Context& context) {
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(list, backend->ask(ListAcls{}));
  if (!list.authorizer.enabled) return no_authorizer();
  return std::move(list.acls);
}

std::vector<Acl> acls_matching(const std::vector<Acl>& acls,
                               const std::vector<AclFilter>& filters) {
  std::vector<Acl> found;
  std::ranges::copy_if(acls, std::back_inserter(found), [&](const Acl& acl) {
    return std::ranges::any_of(filters, [&](const AclFilter& each) { return each.matches(acl); });
  });
  return found;
}

}  // namespace regent
