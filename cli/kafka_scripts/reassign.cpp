// kafka-reassign-partitions.sh.

#include <set>

#include "cli/kafka_scripts/scripts.h"
#include "cli/reassign/log_dirs.h"
#include "cli/reassign/reassign.h"

namespace regent {
namespace {

struct ReassignScript : ReassignDialect {
  /// Kafka's script plans without the listed brokers that are not live, and has no other guard.
  Result<Plan> make_plan(Context& context, const Snapshot& snapshot,
                         const Goal& given) const override {
    Goal goal = given;
    const BrokerList live = among(goal.brokers, snapshot.metadata.live_brokers());
    if (!live.empty() && live != goal.brokers) {
      context.warn("planning without the brokers that are not live: {}",
                   to_string(without(goal.brokers, live)));
      goal.brokers = live;
    }
    auto made = plan(snapshot, goal);
    if (made || made.error().code != ErrorCode::unsafe) return made;
    context.warn(made.error().message);
    goal.allow_decrease = true;
    return plan(snapshot, goal);
  }

  Result<ExitCode> refuse_start(Context& context, const Error& error) const override {
    if (error.code != ErrorCode::reassignment_in_progress || context.json()) return error;
    context.print("Cannot execute because there is an existing partition assignment.  {}",
                  error.message);
    return ExitCode::problem;
  }

  /// It prints Kafka's warning to run --verify even where a job will end the throttle.
  void print_throttles(Context& context, const StartReassignment& request,
                       bool /*has_jobs*/) const override {
    ReassignDialect::print_throttles(context, request, /*has_jobs=*/false);
  }

  /// print_verified() prints these lines instead, for the whole plan.
  void print_released(Context&, const ReleasedThrottles&) const override {}

  /// Runbooks look for these lines whether or not there was a throttle.
  void print_verified(Context& context, const NamedPlan& plan) const override {
    if (context.has(reassign_flags::preserve_throttles)) return;
    const BrokerList live = plan.snapshot.metadata.live_brokers();
    std::set<BrokerId> brokers(live.begin(), live.end());
    std::set<std::string> topics;
    for (const Assignment& line : plan.partitions) {
      brokers.insert(line.replicas.begin(), line.replicas.end());
      topics.insert(line.topic);
    }
    print_clearing_line(context, "broker", brokers.size(),
                        to_string(BrokerList(brokers.begin(), brokers.end())));
    print_clearing_line(context, "topic", topics.size(), join({topics.begin(), topics.end()}, ","));
  }

  /// Kafka cancels such a move by sending the replica to the directory that it is in.
  void print_cancelled_log_dirs(Context& context, const LogDirPlan& staying) const override {
    if (context.dry_run()) return ReassignDialect::print_cancelled_log_dirs(context, staying);
    if (staying.empty()) context.write("None of the specified partition moves are active.");
    print_log_dir_orders(context, staying);
  }

  void print_cancelled(Context& context, const NamedPlan& plan) const override {
    if (!context.dry_run()) print_verified(context, plan);
  }

  bool lists_log_dir_moves() const override { return false; }

  /// Kafka's script exits 0 however far the moves have come.
  ExitCode exit_code(MoveState) const override { return ExitCode::ok; }
};

}  // namespace

Result<ExitCode> run_kafka_reassign_partitions(Context& context) {
  return run_reassign(context, ReassignScript());
}

}  // namespace regent
