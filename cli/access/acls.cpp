// regent acls: listing, adding and removing.

#include "cli/access/acls.h"

#include <algorithm>

#include "cli/access/access.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// Refuses the flags that kafka-acls.sh takes and then ignores. With --remove, ignoring them makes
/// it remove every ACL of the resource.
Status check_nothing_is_ignored(const Arguments& args, const std::vector<AclTarget>& targets) {
  using namespace acl_flags;
  REGENT_TRY(args.needs(allow_host, {allow_principal}));
  REGENT_TRY(args.needs(deny_host, {deny_principal}));
  REGENT_TRY(args.excludes(access_flags::add, {principal}));
  REGENT_TRY(args.excludes(principal, {allow_principal, deny_principal}));
  if (!args.has(access_flags::check)) {
    REGENT_TRY(args.needs(producer, {allow_principal}));
    REGENT_TRY(args.needs(consumer, {allow_principal}));
  }
  for (const AclTarget& target : targets) {
    if (!target.operations.empty()) continue;
    return usage_error("{} needs nothing on {}", args.has(producer) ? "--producer" : "--consumer",
                       describe_pattern(target.kind, PatternType::literal, target.name));
  }
  return {};
}

/// Every combination of the resources, --principal and --operation, any of which may be left out.
Result<std::vector<AclFilter>> filters_of_flags(const Arguments& args,
                                                const std::vector<AclTarget>& targets) {
  using namespace acl_flags;
  std::vector<AclFilter> filters;
  filters.reserve(targets.size());
  for (const AclTarget& target : targets) filters.push_back(target.filter());
  if (filters.empty())
    filters.push_back({.pattern_type = args[pattern_type].value_or(PatternFilter::any)});
  const auto narrow = [&](const auto& values, auto part) {
    std::vector<AclFilter> narrower;
    for (const AclFilter& filter : filters) {
      for (const auto& value : values) narrower.emplace_back(filter).*part = value;
    }
    if (!values.empty()) filters = std::move(narrower);
  };
  REGENT_ASSIGN(principals, principals_in(args, principal));
  narrow(principals, &AclFilter::principal);
  std::vector<AclOperation> operations;
  for (const std::string& name : args[operation]) {
    const auto named = operation_named(trim(name));
    if (!named) return usage_error("--operation: '{}' is not an operation", printable(name));
    operations.push_back(*named);
  }
  narrow(operations, &AclFilter::operation);
  return filters;
}

Result<ExitCode> list_acls(Context& context, const std::vector<AclTarget>& targets) {
  REGENT_ASSIGN(filters, filters_of_flags(context.args(), targets));
  REGENT_ASSIGN(all, read_all_acls(context));
  const std::vector<Acl> acls = acls_matching(all, filters);
  if (acls.empty()) {
    context.note("{}", all.empty() ? "The cluster has no ACLs." : "No ACL matches.");
  } else {
    context.write(context.screen() ? acl_table(acls) : kafka_acl_lines(acls));
  }
  if (!targets.empty() && !context.has(acl_flags::pattern_type)) {
    for (AclFilter& filter : filters) filter.pattern_type = PatternFilter::match;
    const std::int64_t more = std::ssize(acls_matching(all, filters)) - std::ssize(acls);
    if (more > 0) {
      context.note("{} by prefix or wildcard; --resource-pattern-type match lists all.",
                   counted(more, "more ACL applies", "more ACLs apply"));
    }
  }
  return context.succeed({{"action", "list"}, {"acls", as_json(acls)}});
}

Result<AlterAcls> acls_to_add(const std::vector<AclTarget>& targets) {
  AlterAcls request;
  for (const AclTarget& target : targets) {
    if (target.acls.empty())
      return usage_error("--add needs --allow-principal or --deny-principal");
    for (const Acl& acl : target.acls) {
      REGENT_TRY(check_acl(acl));
      REGENT_TRY(check_can_match(acl));
      request.add.push_back(acl);
    }
  }
  return request;
}

/// Names each ACL, so that what is removed is what was priced, whatever is added meanwhile.
Result<AlterAcls> acls_to_remove(Context& context, const std::vector<AclTarget>& targets) {
  std::vector<AclFilter> filters;
  for (const AclTarget& target : targets) {
    for (const Acl& entry : target.acls) filters.push_back(target.filter(entry));
  }
  if (filters.empty()) {
    REGENT_ASSIGN(broad, filters_of_flags(context.args(), targets));
    filters = std::move(broad);
  }
  REGENT_ASSIGN(all, read_all_acls(context));
  AlterAcls request{.remove = acls_matching(all, filters)};
  if (!request.remove.empty()) return request;
  // People expect a missing --operation to mean any, but it means the ACL for All.
  for (AclFilter& filter : filters) {
    filter = {filter.resource_type, PatternFilter::match, filter.name, filter.principal};
  }
  if (const std::vector<Acl> near = acls_matching(all, filters); !near.empty()) {
    context.write_note("These do not match the flags exactly, and stay:\n" + acl_table(near, "  "));
  }
  return request;
}

Result<ExitCode> change_acls(Context& context, const std::vector<AclTarget>& targets) {
  constexpr std::size_t commands_shown = 10;
  const bool adds = context.has(access_flags::add);
  if (targets.empty() && !context.has(acl_flags::principal)) {
    return usage_error("name a resource, as with --topic, --group or --cluster{}",
                       adds ? "" : ", or remove all of one principal's ACLs with --principal");
  }
  REGENT_ASSIGN(request, adds ? acls_to_add(targets) : acls_to_remove(context, targets));
  request.dry_run = context.dry_run();
  REGENT_ASSIGN(price, agree_to_access_price(context, request));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(outcome, backend->ask(request));

  const std::vector<Acl>& changed = adds ? outcome.added : outcome.removed;
  if (changed.empty()) {
    context.print("Nothing to {}.", adds ? "add: those ACLs exist" : "remove: no ACL matches");
  } else {
    const std::string_view done = adds ? "Added" : "Removed";
    context.print("{} {}:",
                  !request.dry_run ? done
                  : adds           ? "Would add"
                                   : "Would remove",
                  counted(std::ssize(changed), "ACL"));
    context.write(acl_table(changed, "  "));
  }
  std::vector<std::string> restore =
      acl_commands(adds ? access_flags::remove : access_flags::add, changed);
  for (std::string& command : restore) command += " " + context.connection_flags();
  if (request.dry_run) {
    context.note("Dry run: nothing was changed.");
  } else if (!restore.empty() && (!adds || !price.is_free())) {
    // After a removal this may be the only record of the ACLs, so then all are shown.
    const std::size_t shown = adds ? std::min(restore.size(), commands_shown) : restore.size();
    context.note("To undo this:");
    for (std::size_t at = 0; at < shown; ++at) context.note("  {}", restore[at]);
    if (shown < restore.size()) context.note("  and {} more", restore.size() - shown);
  }
  return context.succeed({{"action", adds ? "add" : "remove"},
                          {"dry_run", request.dry_run},
                          {"acls", as_json(changed)},
                          {"price", as_json(price)},
                          {"restore", restore}});
}

Result<ExitCode> run_acls(Context& context) {
  using namespace access_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(action, args.exactly_one_of({list, add, access_flags::remove, check}));
  REGENT_TRY(check_acl_flags(args));
  REGENT_ASSIGN(targets, acl_targets(args));
  REGENT_TRY(check_nothing_is_ignored(args, targets));
  if (args.has(flags::force)) context.assume_yes();
  if (action == list) return list_acls(context, targets);
  return action == check ? check_acls(context, targets) : change_acls(context, targets);
}

}  // namespace

Command acls_command() {
  using namespace acl_flags;
  return {
      .name = "acls",
      .summary = "List, add and remove ACLs, and check what a user may do",
      .description =
          "A change that takes access away shows from whom, and from which active groups, and\n"
          "needs --yes. --check exits with 0 if all is allowed, 4 if something is denied, and 6 "
          "if\n"
          "it cannot tell.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags =
          list_of(access_flags::list.with_help("List the ACLs that match"),
                  access_flags::add.with_help("Add ACLs"),
                  access_flags::remove.with_help("Remove the ACLs that match"),
                  access_flags::check.with_help("Say if --principal may do it, and by which rule"),
                  topic, group, cluster, transactional_id, delegation_token, user_principal,
                  pattern_type, allow_principal, deny_principal, allow_host, deny_host, operation,
                  producer, consumer, idempotent, principal, host, super_users, allow_everyone,
                  flags::force.with_help("Kafka's name for --yes"), flags::bootstrap_controller),
      .examples = {"regent acls --add --allow-principal User:billing --consumer --topic orders "
                   "--group billing",
                   "regent acls --list --principal User:billing",
                   "regent acls --check --principal User:billing --operation Read --topic orders",
                   "regent acls --remove --principal User:billing --dry-run"},
      .run = run_acls};
}

}  // namespace regent
