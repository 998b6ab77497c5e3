#include "admin/records/group_changes.h"
#include "cli/groups/reset_scenario.h"
#include "cli/groups/reset_view.h"
#include "cli/groups/restoring.h"
#include "cluster/base/json.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/sys/save_file.h"

namespace regent {
namespace {

/// Works out every group's reset before any is made.
class ResetPlanner {
 public:
  ResetPlanner(Context& context, const RetryingClient& kafka, const ResetScenario& scenario)
      : context_(context), kafka_(kafka), scenario_(scenario) {}

  Status plan() {
    REGENT_ASSIGN(names, groups_to_change(context_, kafka_));
    REGENT_ASSIGN(chosen, existing_partitions(kafka_.client, scenario_.topics));
    const auto groups = describe_consumer_groups(kafka_, names);
    GroupKinds kinds;
    for (const auto& [name, group] : groups) {
      if (!group && group.error().code != ErrorCode::unknown_group) return group.error();
      // Kafka's script sends every group a consumer group's requests, which a share group refuses.
      kinds[name] = group && !context_.is_twin() ? group->kind() : GroupKind::classic;
    }
    const auto positions = fetch_group_positions(kafka_, kinds);
    for (const auto& [name, group] : groups) {
      REGENT_ASSIGN(position, positions.at(name));
      const ResetTargets targets = targets_of(scenario_, chosen, name, position);
      std::erase_if(position.unreadable,
                    [&](const auto& entry) { return !targets.contains(entry.first); });
      if (!position.unreadable.empty()) return joined_by_cause(position.unreadable);
      REGENT_ASSIGN(wanted, context_.is_twin() ? vet_as_kafka(name, group, targets)
                                               : vet(name, group, targets));
      REGENT_ASSIGN(changes,
                    plan_reset(kafka_, wanted ? targets : ResetTargets(), position.offsets));
      warn_of_finished_records(name, position.offsets, changes);
      if (wanted || context_.is_twin())
        resets.push_back({name, std::move(changes), kinds.at(name)});
    }
    if (!context_.is_twin()) warn_of_unused_rows(names);
    return {};
  }

  GroupResets resets;
  std::vector<std::string> refusals;  ///< One for each group that is active.

 private:
  bool from_file() const { return std::holds_alternative<ResetFile>(scenario_.destination); }

  /// Whether to plan for the group. An active one is planned for too, to show what would happen.
  Result<bool> vet(const std::string& name, const Result<ConsumerGroup>& group,
                   const ResetTargets& targets) {
    if (targets.empty()) {
      if (context_.args().has("--all-groups")) return false;
      if (!group) return with_group_suggestion(kafka_, name, group.error());
      if (group->kind() == GroupKind::share && !from_file()) {
        return fail(ErrorCode::invalid_input,
                    "there is nothing to reset for share group '{}': it has no start offsets "
                    "there, so name the topics with --topic, and a destination other than "
                    "--to-current",
                    printable(name));
      }
      return fail(ErrorCode::invalid_input, "there is nothing to reset for group '{}': {}",
                  printable(name),
                  from_file() ? "the file has no offsets for it"
                              : "it has no committed offsets, so name the topics with --topic");
    }
    if (!group) {
      const Error unknown =
          fail(ErrorCode::unknown_group, "there is no group '{}', so the reset creates it",
               printable(name));
      context_.warn(with_group_suggestion(kafka_, name, unknown).message);
    } else if (const Status inactive = require_inactive(*group); !inactive) {
      refusals.push_back(inactive.error().message);
    }
    return true;
  }

  Result<bool> vet_as_kafka(const std::string& name, const Result<ConsumerGroup>& group,
                            const ResetTargets& targets) {
    if (group && is_foreign_to_twin(context_, *group)) {
      // Kafka's script does not see these members, and leaves it to the coordinator to refuse.
      warn_of_foreign_group(context_, *group);
      if (const Status inactive = require_inactive(*group); !inactive) {
        context_.warn(inactive.error().message);
      }
    } else if (group && group->is_active()) {
      print_groups_error(context_, fmt::format("Assignments can only be reset if the group '{}' is "
                                               "inactive, but the current state is {}.",
                                               printable(name), printable(group->state)));
      return false;
    }
    if (targets.empty() && from_file()) {
      print_groups_error(context_,
                         fmt::format("No reset plan for group {} found", printable(name)));
    }
    return true;
  }

  /// Only a share group has any, and no reset or rollback keeps track of them.
  void warn_of_finished_records(const std::string& name, const GroupOffsets& offsets,
                                const std::vector<OffsetChange>& changes) {
    std::int64_t finished = 0;
    for (const OffsetChange& change : changes) {
      if (!change.from) continue;
      const std::int64_t beyond = change.log.end - *change.from;
      finished += beyond - offsets.at(change.partition).most_unread(beyond);
    }
    if (finished == 0) return;
    context_.warn(fmt::format(
        "share group '{}' has finished {} beyond its start offsets, which the counts below take as "
        "unread. A reset forgets that, so those from the new offsets on are delivered again",
        printable(name), counted(finished, "record")));
  }

  void warn_of_unused_rows(const GroupNames& names) {
    if (!from_file()) return;
    std::vector<std::string> unused;
    for (const auto& [group, rows] : std::get<ResetFile>(scenario_.destination).offsets) {
      if (!group.empty() && !names.contains(group)) unused.push_back(group);
    }
    if (unused.empty()) return;
    context_.warn("the file's offsets for these groups are not used, unless --group names them: " +
                  join_some(unused));
  }

  Context& context_;
  const RetryingClient& kafka_;
  const ResetScenario& scenario_;
};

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
  const auto path = context.args().text("--save-rollback");
  if (!path) return {};
  const std::string csv = old_offsets(resets).to_csv();
  REGENT_TRY(save_file(*path, csv));
  for (const GroupReset& reset : resets) {
    std::vector<std::string> uncommitted;
    for (const OffsetChange& change : reset.changes) {
      if (!change.from) uncommitted.push_back(to_string(change.partition));
    }
    if (uncommitted.empty()) continue;
    context.warn(fmt::format(
        "group '{}' has no offset to save in {}; --delete-offsets undoes the reset there{}",
        reset.group, join_some(uncommitted),
        reset.kind == GroupKind::share ? ", but only for a whole topic" : ""));
  }
  if (csv.empty()) return {};
  context.note("To go back: regent groups {} --reset-offsets --all-groups --from-file {} --execute",
               context.cluster_words(), shell_word(printable(*path)));
  return {};
}

}  // namespace

Result<ExitCode> reset_group_offsets(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.at_most_one_of({"--dry-run", "--execute"}));
  if (context.json() && args.has("--export")) {
    return fail(ErrorCode::invalid_usage, "--export prints CSV, so it excludes --output json");
  }
  const bool dry_run = !args.has("--execute");
  REGENT_ASSIGN(scenario, given_scenario(context));
  REGENT_ASSIGN(kafka, kafka_of(context));
  ResetPlanner planner(context, kafka, scenario);
  if (const Status planned = planner.plan(); !planned) {
    if (context.is_twin()) return planned.error();
    return fail(planned.error().code, "{}\nNothing was changed.", planned.error().message);
  }
  GroupResets& resets = planner.resets;
  for (const GroupReset& reset : resets) note_reset_cost(context, reset);

  if (!planner.refusals.empty()) {
    if (dry_run) print_new_offsets(context, resets);
    const Error refusal =
        fail(ErrorCode::unsafe, "{}.\nNothing was changed.", join(planner.refusals, ".\n"));
    return context.report(refusal, resets_json(resets, dry_run));
  }
  if (!dry_run) {
    REGENT_TRY(save_reset_rollback(context, resets));
    if (const Status applied = apply_resets(kafka, resets); !applied) {
      if (context.is_twin()) return applied.error();
      return context.report(applied.error(), resets_json(resets, dry_run));
    }
  }
  print_new_offsets(context, resets);
  if (context.json()) context.print_json(resets_json(resets, dry_run));
  if (dry_run) {
    context.note("Dry run: nothing was changed. --execute makes the change.");
  } else if (!context.is_twin()) {
    context.note("Reset {}.", counted(std::ssize(resets), "group"));
    if (!args.has("--save-rollback")) note_restoring_offsets(context, old_offsets(resets));
  }
  return ExitCode::ok;
}

}  // namespace regent
