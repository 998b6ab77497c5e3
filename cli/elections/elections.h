#pragma once

#include "admin/diagnose/command_writer.h"
#include "cli/framework/context.h"

namespace regent {

namespace elect_flags {
constexpr ChoiceFlag<ElectionType> election_type{"--election-type", "preferred|unclean",
                                                 "The kind of election (default preferred)"};
constexpr IntegerFlag partition{"--partition", "N", "With --topic: this partition"};
constexpr RepeatedFlag partitions{"--partitions", "T-N,...",
                                  "These partitions, as in orders-0,pay-3"};
constexpr Toggle all_topic_partitions{"--all-topic-partitions", "Every partition that needs it"};
constexpr TextFlag path_to_json_file{"--path-to-json-file", "FILE",
                                     "The partitions in an election file or a plan; - reads stdin"};
constexpr BrokerFlag broker{"--broker", "N", "Unclean: elect this broker, not the best log"};
constexpr Toggle reset_empty{
    "--reset-empty", "Unclean: start one partition again, empty, when every copy is gone for good"};
}  // namespace elect_flags

/// Where `regent elect` and Kafka's two election scripts differ. The defaults are Regent's.
struct ElectDialect {
  virtual ~ElectDialect() = default;
  /// Rules for the flags that select partitions.
  virtual Status check_selection(const Arguments& args, const FlagList& selectors) const;
  /// Whether a partition that does not exist stops the command before any election.
  virtual bool refuses_unknown_partitions() const { return true; }
  /// Called once the flags have been accepted.
  virtual void print_banner(Context&) const {}

  // The words that vary in election_lines().
  virtual std::string_view election_name(ElectionType type) const {
    return type == ElectionType::preferred ? "leader election (PREFERRED)"
                                           : "leader election (UNCLEAN)";
  }
  virtual std::string_view replica_adjective() const { return "Valid"; }
  virtual std::string exception_prefix(ElectionResult /*failure*/) const { return {}; }
};

Command elect_command();
Command unclean_command();
Result<ExitCode> run_elect(Context& context, const ElectDialect& dialect);

/// The outcome of an election, in Kafka's lines.
std::string election_lines(const Elections& elections, ElectionType type,
                           const ElectDialect& dialect);

/// What a dry run would do; for an unclean one, the loss with each candidate.
std::string election_preview(const Elections& elections, const ElectLeaders& request);

/// "An unclean election of orders-0 loses at least 5 records." None if nothing would be elected.
std::optional<std::string> loss_sentence(const Elections& elections, const ElectLeaders& request);

/// The `partitions` of schemas/elect.schema.json. Unless `held`, `elected` reads `would_elect`.
Json elections_json(const Elections& elections, const ElectLeaders& request, bool held);

}  // namespace regent
