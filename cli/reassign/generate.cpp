#include "admin/input/input_files.h"
#include "admin/plan/plan.h"
#include "admin/plan/plan_json.h"
#include "cli/reassign/actions.h"
#include "cli/reassign/views.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/save_file.h"

namespace regent {
namespace {

Goal goal_from(const Arguments& args) {
  Goal goal{.brokers = *args.brokers("--broker-list"),
            .replication_factor = args.integer("--replication-factor"),
            .allow_decrease = args.has("--allow-decrease"),
            .rack_aware = !args.has("--disable-rack-aware"),
            .throttle = args.rate("--throttle")};
  if (args.has("--topic")) goal.topics = args.all("--topic");
  if (const auto balance = args.text("--balance")) {
    goal.balance = *enum_named<Balance>(*balance);
  } else if (goal.replication_factor) {
    goal.balance = Balance::none;
  }
  return goal;
}

/// Kafka's script plans without the listed brokers that are not live, and has no other guard.
Result<Plan> plan_as_kafka_would(Context& context, const Snapshot& snapshot, Goal goal) {
  const BrokerList live = among(goal.brokers, snapshot.metadata.live_brokers());
  if (!live.empty() && live != goal.brokers) {
    context.warn(fmt::format("planning without the brokers that are not live: {}",
                             to_string(without(goal.brokers, live))));
    goal.brokers = live;
  }
  auto made = plan(snapshot, goal);
  if (made || made.error().code != ErrorCode::unsafe) return made;
  context.warn(made.error().message);
  goal.allow_decrease = true;
  return plan(snapshot, goal);
}

}  // namespace

Result<ExitCode> generate_reassignment(Context& context) {
  const Arguments& args = context.args();
  Goal goal = goal_from(args);
  std::optional<TopicsFile> topics;
  if (const auto path = args.text("--topics-to-move-json-file")) {
    REGENT_ASSIGN(file, read_topics_file(*path));
    for (const std::string& note : file.notes) context.note("{}", note);
    goal.topics = file.topics;
    topics = std::move(file);
  }
  REGENT_ASSIGN(snapshot, snapshot_with_sizes(context));
  context.note_if_stale(snapshot);
  if (topics) REGENT_TRY(check_against(snapshot.metadata, *topics));
  REGENT_ASSIGN(made, context.is_twin() ? plan_as_kafka_would(context, snapshot, goal)
                                        : plan(snapshot, goal));
  const auto plan_file = args.text("--save-plan");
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
