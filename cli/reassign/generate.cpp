#include "admin/input/input_files.h"
#include "admin/plan/plan.h"
#include "admin/plan/plan_json.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/views.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/save_file.h"

namespace regent {
namespace {

Goal goal_from(const Arguments& args) {
  Goal goal{.brokers = *args[reassign_flags::broker_list],
            .replication_factor = args[reassign_flags::replication_factor],
            .allow_decrease = args.has(reassign_flags::allow_decrease),
            .rack_aware = !args.has(reassign_flags::disable_rack_aware),
            .throttle = args[flags::throttle]};
  if (args.has(reassign_flags::topic)) goal.topics = args[reassign_flags::topic];
  if (goal.replication_factor) goal.balance = Balance::none;
  goal.balance = args[reassign_flags::balance].value_or(goal.balance);
  return goal;
}

}  // namespace

Result<Plan> ReassignDialect::make_plan(Context& /*context*/, const Snapshot& snapshot,
                                        const Goal& goal) const {
  return plan(snapshot, goal);
}

Result<ExitCode> generate_reassignment(Context& context, const ReassignDialect& dialect) {
  const Arguments& args = context.args();
  Goal goal = goal_from(args);
  std::optional<TopicsFile> topics;
  if (const auto path = args[reassign_flags::topics_to_move_json_file]) {
    REGENT_ASSIGN(file, read_topics_file(*path));
    for (const std::string& note : file.notes) context.note("{}", note);
    goal.topics = file.topics;
    topics = std::move(file);
  }
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context));
  context.note_if_stale(snapshot);
  if (topics) REGENT_TRY(check_against(snapshot.metadata, *topics));
  REGENT_ASSIGN(made, dialect.make_plan(context, snapshot, goal));
  const auto plan_file = args[reassign_flags::save_plan];
  if (plan_file) REGENT_TRY(save_file(*plan_file, plan_to_json(made.proposed) + '\n'));

  if (context.json()) {
    print_plans_json(context, made.current, made.proposed,
                     {{"summary", as_json(made.summary)}, {"warnings", as_json(made.warnings)}});
  } else {
    context.print("Current partition replica assignment\n{}\n", plan_to_json(made.current));
    context.print("Proposed partition reassignment configuration\n{}", plan_to_json(made.proposed));
    show_plan_summary(context, made.summary, goal.balance == Balance::bytes);
    if (plan_file) context.note("Saved the proposed plan as {}.", printable(*plan_file));
  }
  context.warn(made.warnings);
  return ExitCode::ok;
}

}  // namespace regent
