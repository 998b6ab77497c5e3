// kafka-leader-election.sh, and the older kafka-preferred-replica-election.sh.

#include "cli/elections/elections.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

struct LeaderElectionScript : ElectDialect {
  Status check_selection(const Arguments& args, const FlagList& selectors) const override {
    REGENT_TRY(args.exactly_one_of(selectors));
    REGENT_TRY(args.exactly_one_of({elect_flags::election_type}));
    return args.needs(flags::topic, {elect_flags::partition});
  }

  /// In Kafka an unknown partition fails by itself, and the others are elected.
  bool refuses_unknown_partitions() const override { return false; }

  std::string exception_prefix(ElectionResult failure) const override {
    return fmt::format("org.apache.kafka.common.errors.{}: ",
                       failure == ElectionResult::unknown_partition
                           ? "UnknownTopicOrPartitionException"
                       : failure == ElectionResult::preferred_unavailable
                           ? "PreferredLeaderNotAvailableException"
                           : "EligibleLeadersNotAvailableException");
  }
};

struct PreferredElectionScript : LeaderElectionScript {
  /// With no selection it elects every partition.
  Status check_selection(const Arguments& args, const FlagList& selectors) const override {
    return args.at_most_one_of(selectors);
  }

  void print_banner(Context& context) const override {
    context.print(
        "This tool is deprecated. Please use kafka-leader-election tool. Tracking issue: "
        "KAFKA-8405");
  }

  std::string_view election_name(ElectionType) const override {
    return "preferred leader election";
  }
  std::string_view replica_adjective() const override { return "Preferred"; }
};

}  // namespace

Result<ExitCode> run_kafka_leader_election(Context& context) {
  return run_elect(context, LeaderElectionScript());
}

Result<ExitCode> run_kafka_preferred_replica_election(Context& context) {
  if (!context.has(script_flags::zookeeper)) return run_elect(context, PreferredElectionScript());
  return usage_error("--zookeeper is not supported; use --bootstrap-server");
}

}  // namespace regent
