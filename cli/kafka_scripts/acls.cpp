// kafka-acls.sh. It keeps the script's habits, even where they surprise: flags that it ignores are
// ignored here too, but with a warning if that widens a removal.

#include "cli/access/acls.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

std::string kafka_entry_lines(const auto& acls) {
  return join(texts_of(acls, [](const Acl& acl) { return '\t' + kafka_entry_text(acl); }), "\n");
}

Result<ExitCode> list_as_script(Context& context, const std::vector<AclTarget>& targets) {
  REGENT_ASSIGN(principals, principals_in(context.args(), acl_flags::principal));
  std::vector<AclFilter> filters(targets.empty() ? 1 : 0);
  for (const AclTarget& target : targets) filters.push_back(target.filter());
  REGENT_ASSIGN(all, read_all_acls(context));
  const std::vector<Acl> acls = acls_matching(all, filters);
  if (principals.empty()) context.write(kafka_acl_lines(acls));
  for (const std::string& principal : std::set(principals.begin(), principals.end())) {
    context.print("ACLs for principal `{}`", printable(principal));
    context.write(kafka_acl_lines(acls_matching(acls, {AclFilter{.principal = principal}})));
  }
  return ExitCode::ok;
}

Result<ExitCode> submit_as_script(Context& context, AlterAcls request) {
  request.dry_run = context.dry_run();
  REGENT_TRY(agree_to_access_price(context, request));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_TRY(backend->ask(request));
  if (request.dry_run) context.note("Dry run: nothing was changed.");
  return ExitCode::ok;
}

Result<ExitCode> add_as_script(Context& context, const std::vector<AclTarget>& targets) {
  if (std::ranges::any_of(targets, [](const AclTarget& each) { return each.acls.empty(); })) {
    return usage_error("--add needs --allow-principal or --deny-principal");
  }
  REGENT_ASSIGN(all, read_all_acls(context));
  AlterAcls request;
  std::set<std::string> warnings;
  for (const AclTarget& target : targets) {
    std::vector<Acl> fresh;
    for (const Acl& acl : target.acls) {
      if (const Status useful = check_can_match(acl); !useful)
        warnings.insert(useful.error().message);
      if (!std::binary_search(all.begin(), all.end(), acl)) {
        fresh.push_back(acl);
        continue;
      }
      context.print("Acl (pattern={}, entry={}) already exists.", kafka_pattern_text(acl),
                    kafka_entry_text(acl));
    }
    if (fresh.empty()) continue;
    context.print("Adding ACLs for resource `{}`: \n {}\n", kafka_pattern_text(fresh.front()),
                  kafka_entry_lines(fresh));
    request.add.insert(request.add.end(), fresh.begin(), fresh.end());
  }
  for (const std::string& warning : warnings) context.warn(warning);
  return submit_as_script(context, std::move(request));
}

/// Unlike Kafka's other scripts, this one asks before it removes.
Result<bool> agrees_to_removal(Context& context, const AclTarget& target) {
  if (context.has(flags::force) || context.has(flags::yes) || context.dry_run()) return true;
  const std::string filter = kafka_pattern_text(target.kind, target.name, name_of(target.pattern));
  if (target.acls.empty()) {
    context.print("Are you sure you want to delete all ACLs for resource filter `{}`? (y/n)",
                  filter);
  } else {
    context.print("Are you sure you want to remove ACLs: \n {}\n from resource filter `{}`? (y/n)",
                  kafka_entry_lines(target.acls), filter);
  }
  if (::isatty(STDIN_FILENO) != 1) {
    return Error{ErrorCode::confirmation_required,
                 "there is no terminal to answer at; add --force"};
  }
  std::array<char, 64> line{};
  return std::fgets(line.data(), line.size(), stdin) != nullptr &&
         lower_case(trim(line.data())) == "y";
}

Result<ExitCode> remove_as_script(Context& context, const std::vector<AclTarget>& targets) {
  using namespace acl_flags;
  const FlagList narrowing{operation, producer, consumer, allow_host, deny_host};
  std::vector<AclFilter> filters;
  for (const AclTarget& target : targets) {
    if (target.acls.empty() &&
        std::ranges::any_of(narrowing, [&](const FlagSpec& flag) { return context.has(flag); })) {
      context.warn("without a principal, this removes every ACL of {}", printable(target.name));
    }
    REGENT_ASSIGN(agreed, agrees_to_removal(context, target));
    if (!agreed) continue;
    if (target.acls.empty()) filters.push_back(target.filter());
    for (const Acl& entry : target.acls) filters.push_back(target.filter(entry));
  }
  REGENT_ASSIGN(all, read_all_acls(context));
  return submit_as_script(context, {.remove = acls_matching(all, filters)});
}

}  // namespace

Result<ExitCode> run_kafka_acls(Context& context) {
  using namespace access_flags;
  const Arguments& args = context.args();
  if (context.json()) return usage_error("for JSON, use regent acls");
  REGENT_ASSIGN(action, args.exactly_one_of({list, add, access_flags::remove}));
  REGENT_TRY(args.excludes(action, {check}));
  REGENT_TRY(args.needs(acl_flags::principal, {list}));
  REGENT_TRY(check_acl_flags(args));
  REGENT_ASSIGN(targets, acl_targets(args));
  const bool drops_cluster =
      args[acl_flags::pattern_type].value_or(PatternFilter::literal) != PatternFilter::literal &&
      !args.has(acl_flags::idempotent);
  std::erase_if(targets, [&](const AclTarget& target) {
    return target.operations.empty() || (drops_cluster && target.kind == ResourceKind::cluster);
  });
  if (action == list) return list_as_script(context, targets);
  if (targets.empty()) return usage_error("name a resource, as with --topic, --group or --cluster");
  return action == add ? add_as_script(context, targets) : remove_as_script(context, targets);
}

}  // namespace regent
