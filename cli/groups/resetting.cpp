#include "cli/groups/common.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

struct ResetPlan {
  GroupResets resets;
  std::vector<std::string> refusals;  ///< One for each group that is active.
};

/// Works out every group's reset before any is made.
Result<ResetPlan> plan_resets(Context& context, const GroupsDialect& dialect,
                              RecordsBackend& records, const ResetScenario& scenario) {
  REGENT_ASSIGN(names, groups_to_change(context, dialect, records));
  REGENT_ASSIGN(chosen, existing_partitions(records, scenario.topics));
  Answers<std::string, ConsumerGroup> groups;
  GroupKinds kinds;
  for (const auto& [name, found] : records.describe_groups(names, GroupDetail::members)) {
    if (!found && found.error().code != ErrorCode::unknown_group) return found.error();
    groups.emplace(name, found ? Result<ConsumerGroup>(found->group) : found.error());
    kinds[name] = found ? dialect.request_kind(found->group) : GroupKind::classic;
  }
  const auto positions = records.group_positions(kinds);
  const auto* file = std::get_if<ResetFile>(&scenario.destination);
  ResetPlan plan;
  for (const auto& [name, group] : groups) {
    REGENT_ASSIGN(position, positions.at(name));
    ResetCandidate candidate{name, group, targets_of(scenario, chosen, name, position),
                             file != nullptr};
    REGENT_TRY(require_readable(position, candidate.targets));
    REGENT_ASSIGN(admitted, dialect.admit(context, records, candidate));
    if (!admitted) continue;
    if (candidate.refusal) plan.refusals.push_back(*candidate.refusal);
    REGENT_ASSIGN(changes, plan_reset(records, candidate.targets, position.offsets));
    plan.resets.push_back({name, std::move(changes), kinds.at(name)});
    if (const auto warning = warning_of_finished_records(plan.resets.back(), position.offsets)) {
      context.warn(*warning);
    }
  }
  if (file == nullptr) return plan;
  std::vector<std::string> unused;
  for (const auto& [group, rows] : file->offsets) {
    if (!group.empty() && !names.contains(group)) unused.push_back(group);
  }
  if (!unused.empty()) dialect.warn_of_unused_rows(context, unused);
  return plan;
}

Status apply_resets(RecordsBackend& records, GroupResets& resets) {
  std::vector<std::string> done;
  for (GroupReset& reset : resets) {
    Status committed = apply_reset(records, reset);
    if (!committed) {
      if (done.empty()) return committed;
      return fail(ErrorCode::failed, "{}\nThese groups were reset before it: {}.",
                  committed.error().message, join(done, ", "));
    }
    if (reset.applied) done.push_back(printable(reset.group));
  }
  return {};
}

Status save_reset_rollback(Context& context, const GroupResets& resets) {
  const auto path = context.args()[group_flags::save_rollback];
  if (!path) return {};
  const std::string csv = old_offsets(resets).to_csv();
  REGENT_TRY(save_file(*path, csv));
  for (const GroupReset& reset : resets) {
    std::vector<std::string> uncommitted;
    for (const OffsetChange& change : reset.changes) {
      if (!change.from) uncommitted.push_back(to_string(change.partition));
    }
    if (uncommitted.empty()) continue;
    context.warn(
        "group '{}' has no offset to save in {}; --delete-offsets undoes the reset there{}",
        reset.group, join_some(uncommitted),
        reset.kind == GroupKind::share ? ", but only for a whole topic" : "");
  }
  if (csv.empty()) return {};
  context.note("To go back: regent groups {} --reset-offsets --all-groups --from-file {} --execute",
               context.connection_flags(), shell_word(printable(*path)));
  return {};
}

}  // namespace

/// An active group is admitted too, with a refusal, to show what would happen.
Result<bool> GroupsDialect::admit(Context& context, RecordsBackend& records,
                                  ResetCandidate& candidate) const {
  auto& [name, group, targets, from_file, refusal] = candidate;
  if (targets.empty()) {
    if (context.has(group_flags::all_groups)) return false;
    if (!group) return with_group_suggestion(records, name, group.error());
    if (group->kind() == GroupKind::share && !from_file) {
      return fail(ErrorCode::invalid_input,
                  "there is nothing to reset for share group '{}': it has no start offsets "
                  "there, so name the topics with --topic, and a destination other than "
                  "--to-current",
                  printable(name));
    }
    return fail(ErrorCode::invalid_input, "there is nothing to reset for group '{}': {}",
                printable(name),
                from_file ? "the file has no offsets for it"
                          : "it has no committed offsets, so name the topics with --topic");
  }
  if (!group) {
    context.warn(warning_of_new_group(records, name));
  } else if (const Status inactive = require_inactive(*group); !inactive) {
    refusal = inactive.error().message;
  }
  return true;
}

void GroupsDialect::warn_of_unused_rows(Context& context,
                                        const std::vector<std::string>& groups) const {
  context.warn("the file's offsets for these groups are not used, unless --group names them: " +
               join_some(groups));
}

void GroupsDialect::note_reset_done(Context& context, const GroupResets& resets) const {
  context.note("Reset {}.", counted(std::ssize(resets), "group"));
  if (context.has(group_flags::save_rollback)) return;
  note_restoring_offsets(context, old_offsets(resets));
}

Result<ExitCode> reset_group_offsets(Context& context, const GroupsDialect& dialect) {
  const Arguments& args = context.args();
  REGENT_TRY(args.at_most_one_of({flags::dry_run, group_flags::execute}));
  if (context.json() && args.has(group_flags::export_csv)) {
    return usage_error("--export prints CSV, so it excludes --output json");
  }
  const bool dry_run = !args.has(group_flags::execute);
  REGENT_ASSIGN(scenario, given_scenario(context, dialect));
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  Result<ResetPlan> planned = plan_resets(context, dialect, records, scenario);
  if (!planned) {
    if (!dialect.all_or_nothing()) return planned.error();
    return fail(planned.error().code, "{}\nNothing was changed.", planned.error().message);
  }
  GroupResets& resets = planned->resets;
  for (const GroupReset& reset : resets) dialect.note_reset_cost(context, reset);

  if (!planned->refusals.empty()) {
    if (dry_run) print_new_offsets(context, resets);
    const Error refusal =
        fail(ErrorCode::unsafe, "{}.\nNothing was changed.", join(planned->refusals, ".\n"));
    return context.report(refusal, resets_json(resets, dry_run));
  }
  if (!dry_run) {
    REGENT_TRY(save_reset_rollback(context, resets));
    if (const Status applied = apply_resets(records, resets); !applied) {
      return dialect.report_failed_reset(context, applied.error(), resets_json(resets, dry_run));
    }
  }
  print_new_offsets(context, resets);
  if (context.json()) context.print_json(resets_json(resets, dry_run));
  if (dry_run) {
    context.note("Dry run: nothing was changed. --execute makes the change.");
  } else {
    dialect.note_reset_done(context, resets);
  }
  return ExitCode::ok;
}

}  // namespace regent
