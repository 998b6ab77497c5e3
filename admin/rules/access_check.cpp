#include "admin/rules/access_check.h"

#include <algorithm>

namespace regent {
namespace {

/// Kafka's own authorizers, under KRaft and under ZooKeeper, which decide alike.
bool is_standard_authorizer(const std::string& class_name) {
  return class_name == "org.apache.kafka.metadata.authorizer.StandardAuthorizer" ||
         class_name == "kafka.security.authorizer.AclAuthorizer" ||
         class_name == "kafka.security.auth.SimpleAclAuthorizer";
}

/// The ACLs for particular hosts that could overturn `usual`, the decision for any other host.
std::vector<Acl> overturning_by_host(const Authorizer& authorizer, const AccessQuestion& question,
                                     const AccessDecision& usual) {
  std::vector<Acl> found;
  if (usual.rule == AccessRule::super_user || usual.rule == AccessRule::deny_acl ||
      usual.rule == AccessRule::read_only_user) {
    return found;
  }
  for (const Acl* acl : authorizer.covering(question.resource_type, question.name)) {
    if (acl->host != acl_wildcard && concerns_operation(*acl, question.operation) &&
        (acl->principal == question.principal || acl->principal == every_user) &&
        (acl->permission == AclPermission::allow) != usual.allowed) {
      found.push_back(*acl);
    }
  }
  return found;
}

}  // namespace

Error no_authorizer() {
  return {ErrorCode::unsupported,
          "No Authorizer is configured, so the cluster has no ACLs. Set authorizer.class.name in "
          "the brokers' files."};
}

AclSet acls_in_force(const std::vector<Acl>& acls, const AuthorizerFacts& facts) {
  AclSet in_force;
  for (Acl acl : acls) {
    // It still counts as an ACL of its resource, so it stays, but for nobody.
    if (facts.ignores_host_ranges && acl.host.find('/') != std::string::npos) acl.principal.clear();
    in_force.insert(in_force.end(), std::move(acl));
  }
  return in_force;
}

AuthorizerSettings known_settings(const AuthorizerFacts& facts, bool allow_everyone) {
  AuthorizerSettings settings{.allow_everyone = facts.allow_everyone.value_or(allow_everyone)};
  settings.read_only_users.insert(facts.read_only_users.begin(), facts.read_only_users.end());
  if (facts.super_users) {
    settings.super_users.insert(facts.super_users->begin(), facts.super_users->end());
  } else if (facts.caller && facts.caller_is_super_user == true) {
    settings.super_users.insert(*facts.caller);
  }
  return settings;
}

std::string sample_host(const Acl& acl) {
  return acl.host == acl_wildcard ? "" : acl.host.substr(0, acl.host.find('/'));
}

AccessAnswer check_access(const AclSet& acls, const AuthorizerFacts& facts,
                          const AccessQuestion& question) {
  if (!facts.enabled) {
    // Only a Regent broker with logins names its super users then, and it goes by roles.
    if (facts.super_users && std::ranges::count(*facts.super_users, question.principal) == 0) {
      return {.question = question, .doubts = {AccessDoubt::authorizer}};
    }
    return {.question = question, .verdict = AccessVerdict::allowed};
  }
  const AuthorizerSettings settings = known_settings(facts, false);
  const Authorizer authorizer(acls, settings);
  const AccessDecision decision =
      authorizer.authorize({question.principal, question.host.value_or("")}, question.operation,
                           question.resource_type, question.name);
  AccessAnswer answer{.question = question, .rule = decision.rule};
  if (decision.acl != nullptr) answer.acl = *decision.acl;

  const bool known_ordinary =
      facts.super_users || (question.principal == facts.caller && facts.caller_is_super_user);
  if (!decision && !known_ordinary) answer.doubts.push_back(AccessDoubt::super_users);
  if (decision.rule == AccessRule::no_acls && !facts.allow_everyone) {
    answer.doubts.push_back(AccessDoubt::allow_everyone);
  }
  if (!question.host) answer.host_acls = overturning_by_host(authorizer, question, decision);
  if (!answer.host_acls.empty()) answer.doubts.push_back(AccessDoubt::host);
  if (!facts.class_name || !is_standard_authorizer(*facts.class_name)) {
    answer.doubts.push_back(AccessDoubt::authorizer);
  }
  if (answer.doubts.empty()) {
    answer.verdict = decision ? AccessVerdict::allowed : AccessVerdict::denied;
  }
  return answer;
}

}  // namespace regent
