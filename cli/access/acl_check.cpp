// regent acls --check

#include <algorithm>

#include "admin/rules/access_check.h"
#include "cli/access/acls.h"
#include "cluster/base/json.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

Result<std::vector<AccessQuestion>> access_questions(const Arguments& args,
                                                     const std::vector<AclTarget>& targets) {
  using namespace acl_flags;
  REGENT_TRY(args.needs(access_flags::check, {principal}));
  REGENT_TRY(args.excludes(access_flags::check, {pattern_type}));
  if (targets.empty()) return usage_error("name a resource, as with --topic, --group or --cluster");
  REGENT_ASSIGN(principals, principals_in(args, principal));
  std::optional<std::string> address = args[host];
  if (address && !parse_ip_address(*address)) {
    return usage_error("--host: '{}' is not an IP address", printable(*address));
  }
  if (address) address = canonical_host(*address);
  std::vector<AccessQuestion> questions;
  for (const std::string& who : principals) {
    for (const AclTarget& target : targets) {
      if (target.name == acl_wildcard) return usage_error("--check needs a resource's name, not *");
      for (const AclOperation each : operations_of(target.kind)) {
        // A producer needs Create only for a topic that it makes itself.
        if (args.has(producer) && each == AclOperation::create) continue;
        if (target.operations.contains(each) || target.operations.contains(AclOperation::all)) {
          questions.push_back({who, address, each, target.kind, target.name});
        }
      }
    }
  }
  return questions;
}

/// The flags fill in what the cluster hides. What it does tell is not overridden.
Status add_stated_facts(Context& context, AuthorizerFacts& facts) {
  const Arguments& args = context.args();
  if (const auto listed = args[acl_flags::super_users]) {
    std::vector<std::string> users = texts_of(split(*listed, ';'), trim);
    std::erase(users, "");
    for (const std::string& user : users) {
      if (user.find(':') != std::string::npos) continue;
      return usage_error("--super-users is written as in the brokers' files: User:a;User:b");
    }
    if (facts.super_users)
      context.warn("the cluster tells its super users, so --super-users is ignored");
    if (!facts.super_users) facts.super_users = std::move(users);
  }
  if (const auto open = args[acl_flags::allow_everyone]) {
    if (facts.allow_everyone)
      context.warn("the cluster tells this itself, so --allow-everyone is ignored");
    if (!facts.allow_everyone) facts.allow_everyone = *open == "true";
  }
  return {};
}

std::string deciding_rule(const AccessAnswer& answer, const AuthorizerFacts& facts) {
  if (!answer.rule) return "the cluster has no authorizer";
  switch (*answer.rule) {
    case AccessRule::super_user:
      return "it is a super user";
    case AccessRule::read_only_user:
      return "it is in regent.readonly.users, who describe everything and change nothing";
    case AccessRule::deny_acl:
    case AccessRule::allow_acl:
      return fmt::format("by the ACL: {}", describe_acl(*answer.acl));
    case AccessRule::no_matching_acl:
      return "no ACL of the resource allows it";
    case AccessRule::no_acls:
      break;
  }
  if (!facts.allow_everyone) return "the resource has no ACLs";
  return fmt::format("the resource has no ACLs, and allow.everyone.if.no.acl.found is {}",
                     *facts.allow_everyone);
}

std::string describe_doubt(AccessDoubt doubt, const AuthorizerFacts& facts) {
  switch (doubt) {
    case AccessDoubt::super_users:
      return "A super user is allowed anything, and super.users is hidden; give it as "
             "--super-users.";
    case AccessDoubt::allow_everyone:
      return "allow.everyone.if.no.acl.found is hidden; give it as --allow-everyone.";
    case AccessDoubt::host:
      return "It depends on the client's address; give that as --host.";
    case AccessDoubt::authorizer:
      break;
  }
  if (!facts.enabled) return "Without an authorizer, this cluster goes by the user's role.";
  if (!facts.class_name) {
    return "The brokers' authorizer is not known: reading it needs DescribeConfigs on the cluster.";
  }
  return fmt::format("The authorizer {} may have rules besides these ACLs.",
                     printable(*facts.class_name));
}

void print_access_answers(Context& context, const std::vector<AccessAnswer>& answers,
                          const AuthorizerFacts& facts) {
  std::set<AccessDoubt> doubts;
  for (const AccessAnswer& answer : answers) {
    const AccessQuestion& asked = answer.question;
    const bool unsure = answer.verdict == AccessVerdict::cannot_tell;
    context.print("{}: {} {} on {}{}",
                  unsure                                     ? "Cannot tell"
                  : answer.verdict == AccessVerdict::allowed ? "Allowed"
                                                             : "Denied",
                  printable(asked.principal), title_of(asked.operation),
                  describe_pattern(asked.resource_type, PatternType::literal, asked.name),
                  asked.host ? " from " + *asked.host : "");
    context.print("  {}", deciding_rule(answer, facts));
    for (const Acl& acl : answer.host_acls) context.print("  but: {}", describe_acl(acl));
    doubts.insert(answer.doubts.begin(), answer.doubts.end());
  }
  for (const AccessDoubt doubt : doubts) context.note("{}", describe_doubt(doubt, facts));
}

}  // namespace

Result<ExitCode> check_acls(Context& context, const std::vector<AclTarget>& targets) {
  REGENT_ASSIGN(questions, access_questions(context.args(), targets));
  REGENT_ASSIGN(backend, context.backend());
  Result<AclList> list = backend->ask(ListAcls{});
  if (!list && list.error().code == ErrorCode::not_authorized) {
    // A script must not take this client's lack of permission for the answer "denied".
    (void)context.report(list.error());
    return ExitCode::unsupported;
  }
  REGENT_TRY(list);
  AuthorizerFacts& facts = list->authorizer;
  REGENT_TRY(add_stated_facts(context, facts));
  const AclSet acls = acls_in_force(list->acls, facts);
  std::vector<AccessAnswer> answers;
  answers.reserve(questions.size());
  for (const AccessQuestion& question : questions) {
    answers.push_back(check_access(acls, facts, question));
  }
  print_access_answers(context, answers, facts);

  AccessVerdict verdict = AccessVerdict::allowed;
  for (const AccessVerdict graver : {AccessVerdict::cannot_tell, AccessVerdict::denied}) {
    if (std::ranges::count(answers, graver, &AccessAnswer::verdict) > 0) verdict = graver;
  }
  context.succeed({{"action", "check"},
                   {"verdict", as_json(verdict)},
                   {"answers", as_json(answers)},
                   {"authorizer", as_json(facts)}});
  if (verdict == AccessVerdict::allowed) return ExitCode::ok;
  return verdict == AccessVerdict::denied ? ExitCode::problem : ExitCode::unsupported;
}

}  // namespace regent
