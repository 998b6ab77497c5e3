#pragma once

// Each flag is one constexpr object. A command lists it, and reads its value through it, so a
// misspelt name or a wrong type does not compile:
//
//   constexpr PositiveFlag partitions{"--partitions", "N", "How many partitions"};
//   Command{.flags = {partitions, flags::wait.with_help("Wait for leaders")}}
//   const std::optional<std::int32_t> count = args[partitions];

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

template <class... Args>
Error usage_error(fmt::format_string<Args...> format, Args&&... args) {
  return fail(ErrorCode::invalid_usage, format, std::forward<Args>(args)...);
}

/// A value that does not fit its type is refused before the command runs.
enum class FlagType {
  toggle,         ///< Takes no value.
  text,           ///< Anything.
  optional_text,  ///< Anything, or nothing, which reads as empty.
  choice,         ///< One of the words of value_name, as in "replicas|bytes|none", in any case.
  integer,        ///< 0 to 2^31-1.
  positive,       ///< 1 to 2^31-1.
  duration,       ///< "30s", "10m", "1h30m". In a command with a stand-in, also bare milliseconds.
  rate,           ///< Bytes a second, above zero: "1048576", "10MB", "1.5GiB/s". Or -1 for none.
  broker,         ///< An id.
  brokers,        ///< "1,2" or "1, 2"; not empty, and none twice.
};

enum class Occurs { optional, required, repeatable };

/// A flag of any type, as the parser, help and completion see it. Its name identifies it.
struct FlagSpec {
  std::string_view name;  ///< With its dashes.
  FlagType type = FlagType::toggle;
  std::string_view value_name;  ///< What help calls the value, as in "FILE".
  std::string_view help;
  Occurs occurs = Occurs::optional;

  /// The same flag, in the words of one command's help.
  constexpr FlagSpec with_help(std::string_view text) const { return with_help(text, value_name); }
  constexpr FlagSpec with_help(std::string_view text, std::string_view value) const {
    return {name, type, value, text, occurs};
  }
  constexpr bool operator==(const FlagSpec& other) const { return name == other.name; }
};

using FlagList = std::vector<FlagSpec>;

/// The same as a braced list, which clang-format would spread over a line for each flag.
FlagList list_of(const auto&... flags) { return {flags...}; }

struct Toggle : FlagSpec {
  constexpr Toggle(std::string_view flag, std::string_view text)
      : FlagSpec{flag, FlagType::toggle, {}, text} {}
};

template <class Value, FlagType Type, Occurs Times = Occurs::optional>
struct Flag : FlagSpec {
  constexpr Flag(std::string_view flag, std::string_view value, std::string_view text)
      : FlagSpec{flag, Type, value, text, Times} {}
};

using TextFlag = Flag<std::string, FlagType::text>;
using RequiredTextFlag = Flag<std::string, FlagType::text, Occurs::required>;
using RepeatedFlag = Flag<std::string, FlagType::text, Occurs::repeatable>;
using OptionalTextFlag = Flag<std::string, FlagType::optional_text>;
using IntegerFlag = Flag<std::int32_t, FlagType::integer>;
using PositiveFlag = Flag<std::int32_t, FlagType::positive>;
using DurationFlag = Flag<Duration, FlagType::duration>;
using RateFlag = Flag<std::int64_t, FlagType::rate>;
using BrokerFlag = Flag<BrokerId, FlagType::broker>;
using RequiredBrokerFlag = Flag<BrokerId, FlagType::broker, Occurs::required>;
using BrokersFlag = Flag<BrokerList, FlagType::brokers>;
/// `Value` is a REGENT_ENUM that has every choice, or std::string for the word in lower case.
template <class Value>
using ChoiceFlag = Flag<Value, FlagType::choice>;

REGENT_ENUM(OutputFormat, text, json)

namespace flags {
// A command takes these through CommonOptions.
constexpr TextFlag context{
    "--context", "CONTEXT",
    "A cluster of `regent contexts` (default $REGENT_CONTEXT, then the one in use)"};
constexpr TextFlag bootstrap_server{
    "--bootstrap-server", "HOST:PORT,...",
    "Brokers' Kafka ports (default $REGENT_BOOTSTRAP_SERVER, a context, localhost:9092)"};
constexpr TextFlag admin_url{"--admin-url", "URL", "Go straight to a broker's HTTP API"};
constexpr TextFlag command_config{
    "--command-config", "FILE",
    "A Kafka client's .properties file (default $REGENT_COMMAND_CONFIG)"};
constexpr TextFlag expect_cluster_id{"--expect-cluster-id", "ID",
                                     "Refuse any other cluster (default $REGENT_CLUSTER_ID)"};
constexpr TextFlag snapshot{"--snapshot", "FILE",
                            "Read a saved snapshot in place of a cluster; - is stdin"};
constexpr Toggle dry_run{"--dry-run", "Check and show what would happen, and change nothing"};
constexpr Toggle yes{"--yes", "Go ahead without asking"};
constexpr DurationFlag timeout{"--timeout", "DURATION", "How long to wait, as in 30s or 10m"};
constexpr ChoiceFlag<OutputFormat> output{"--output", "text|json", "The format of stdout"};

// Several families of commands list these among their own.
constexpr TextFlag bootstrap_controller{"--bootstrap-controller", "HOST:PORT,...",
                                        "The same as --bootstrap-server"};
constexpr TextFlag admin_config{"--admin.config", "FILE", "Kafka's name for --command-config"};
constexpr TextFlag topic{"--topic", "T", "This topic"};
constexpr RequiredBrokerFlag broker{"--broker", "N", "The broker"};
constexpr RateFlag throttle{"--throttle", "RATE", "Bytes a second for the copies, per broker"};
constexpr DurationFlag window{"--window", "DURATION",
                              "The span over which rates are measured (default 15m)"};
constexpr Toggle force{"--force", "Go ahead where a check fails"};
constexpr Toggle wait{"--wait", "Wait until it is done"};
}  // namespace flags

}  // namespace regent
