#include "admin/records/group_changes.h"
#include "cli/groups/common.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// A share group may have finished records beyond its start offsets. A reset forgets which.
void warn_of_finished_records(Context& context, const std::string& name,
                              const GroupOffsets& offsets,
                              const std::vector<OffsetChange>& changes) {
  std::int64_t finished = 0;
  for (const OffsetChange& change : changes) {
    if (!change.from) continue;
    const std::int64_t beyond = change.log.end - *change.from;
    finished += beyond - offsets.at(change.partition).most_unread(beyond);
  }
  if (finished == 0) return;
  context.warn(
      "share group '{}' has finished {} beyond its start offsets, which the counts below take as "
      "unread. A reset forgets that, so those from the new offsets on are delivered again",
      printable(name), counted(finished, "record"));
}

struct ResetPlan {
  GroupResets resets;
  std::vector<std::string> refusals;  ///< One for each group that is active.
};

/// Works out every group's reset before any is made.
Result<ResetPlan> plan_resets(Context& context, const GroupsDialect& dialect,
                              const RetryingClient& kafka, const ResetScenario& scenario) {
  REGENT_ASSIGN(names, groups_to_change(context, dialect, kafka));
  REGENT_ASSIGN(chosen, existing_partitions(kafka.client, scenario.topics));
  const auto groups = describe_consumer_groups(kafka, names);
  GroupKinds kinds;
  for (const auto& [name, group] : groups) {
    if (!group && group.error().code != ErrorCode::unknown_group) return group.error();
    kinds[name] = group ? dialect.request_kind(*group) : GroupKind::classic;
  }
  const auto positions = fetch_group_positions(kafka, kinds);
  const auto* file = std::get_if<ResetFile>(&scenario.destination);
  ResetPlan plan;
  for (const auto& [name, group] : groups) {
    REGENT_ASSIGN(position, positions.at(name));
    ResetCandidate candidate{name, group, targets_of(scenario, chosen, name, position),
                             file != nullptr};
    std::erase_if(position.unreadable,
                  [&](const auto& entry) { return !candidate.targets.contains(entry.first); });
    if (!position.unreadable.empty()) return joined_by_cause(position.unreadable);
    REGENT_ASSIGN(admitted, dialect.admit(context, kafka, candidate));
    if (!admitted) continue;
    if (candidate.refusal) plan.refusals.push_back(*candidate.refusal);
    REGENT_ASSIGN(changes, plan_reset(kafka, candidate.targets, position.offsets));
    warn_of_finished_records(context, name, position.offsets, changes);
    plan.resets.push_back({name, std::move(changes), kinds.at(name)});
  }
  if (file == nullptr) return plan;
  std::vector<std::string> unused;
  for (const auto& [group, rows] : file->offsets) {
    if (!group.empty() && !names.contains(group)) unused.push_back(group);
  }
  if (!unused.empty()) dialect.warn_of_unused_rows(context, unused);
  return plan;
}

Status apply_resets(const RetryingClient& kafka, GroupResets& resets) {
  std::vector<std::string> done;
  for (GroupReset& reset : resets) {
    std::map<TopicPartition, Offset> offsets;
    for (const OffsetChange& change : reset.changes) offsets[change.partition] = change.to;
    Status committed = commit_group_offsets(kafka, reset.group, reset.kind, offsets);
    if (!committed) {
      if (done.empty()) return committed;
      return fail(ErrorCode::failed, "{}\nThese groups were reset before it: {}.",
                  committed.error().message, join(done, ", "));
    }
    reset.applied = !offsets.empty();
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
Result<bool> GroupsDialect::admit(Context& context, const RetryingClient& kafka,
                                  ResetCandidate& candidate) const {
  auto& [name, group, targets, from_file, refusal] = candidate;
  if (targets.empty()) {
    if (context.has(group_flags::all_groups)) return false;
    if (!group) return with_group_suggestion(kafka, name, group.error());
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
    const Error unknown = fail(ErrorCode::unknown_group,
                               "there is no group '{}', so the reset creates it", printable(name));
    context.warn(with_group_suggestion(kafka, name, unknown).message);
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
  REGENT_ASSIGN(kafka, kafka_client_of(context));
  Result<ResetPlan> planned = plan_resets(context, dialect, kafka, scenario);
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
    if (const Status applied = apply_resets(kafka, resets); !applied) {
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
