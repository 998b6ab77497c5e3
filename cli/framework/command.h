#pragma once

// A command as plain data. cli/commands/NAME.cpp defines `Command NAME_command()`, and the build
// makes the table from the file names:
//
//   Command drain_command() {
//     return {.name = "drain",
//             .summary = "Move leadership off a broker and keep it off",
//             .common = {.cluster = true, .dry_run = true},
//             .flags = {{"--broker", FlagType::broker, "N", "The broker", Occurs::required}},
//             .examples = {"regent drain --broker 2"},
//             .run = run_drain};
//   }

#include <string>
#include <vector>

#include "cli/framework/exit_code.h"
#include "cluster/base/result.h"

namespace regent {

class Context;

/// A value that does not fit its type is refused before the command runs.
enum class FlagType {
  toggle,         ///< Takes no value.
  text,           ///< Anything.
  optional_text,  ///< Anything, or nothing, which reads as empty.
  choice,         ///< One of the words of Flag::value, as in "replicas|bytes|none", in any case.
  integer,        ///< 0 to 2^31-1.
  positive,       ///< 1 to 2^31-1.
  duration,       ///< "30s", "10m", "1h30m". In a command that has a twin, also bare milliseconds.
  rate,           ///< Bytes a second, above zero: "1048576", "10MB", "1.5GiB/s". Or -1 for none.
  broker,         ///< An id.
  brokers,        ///< "1,2" or "1, 2"; not empty, and none twice.
};

enum class Occurs { optional, required, repeatable };

struct Flag {
  std::string name;  ///< With its dashes.
  FlagType type = FlagType::toggle;
  std::string value;  ///< What help calls the value, as in "FILE".
  std::string help;
  Occurs occurs = Occurs::optional;
};

/// Which of the options that commands share this one takes. Context acts on them.
struct CommonOptions {
  /// --bootstrap-server, --admin-url, --command-config, --expect-cluster-id and --timeout
  bool cluster = false;
  bool snapshot = false;  ///< --snapshot
  bool dry_run = false;   ///< --dry-run
  bool yes = false;       ///< --yes
  bool timeout = false;   ///< --timeout, for a command without `cluster`
  bool output = true;     ///< --output
};

/// An error is printed by the caller, and decides the exit code.
using Run = Result<ExitCode> (*)(Context&);

/// A Kafka script that a command stands in for. Called by that name, every exit code but 0 becomes
/// 1, so the command returns `ok` wherever the script would.
struct Twin {
  std::string name;  ///< As in "kafka-topics.sh".
  /// Where the script prints a failure, and behind what. Usage errors always go to stderr.
  bool errors_to_stdout = false;
  std::string error_prefix = "Error: ";
  std::vector<Flag> flags;  ///< Taken under this name only, beside the command's.
  /// Parse nothing: every word arrives as an operand. For scripts with a syntax of their own.
  bool raw_arguments = false;
  Run run = nullptr;  ///< In place of the command's.
};

struct Command {
  std::string name;
  std::string summary;      ///< One line, without a full stop.
  std::string description;  ///< More for --help; wrap it at 100 columns.
  CommonOptions common;
  std::vector<Flag> flags;
  /// What help calls the words that follow the flags or "--". If empty, there may be none.
  std::string operands;
  std::vector<std::string> examples;  ///< Whole command lines.
  /// Each is complete in itself and inherits nothing. A command that has them does not run.
  std::vector<Command> subcommands;
  std::vector<Twin> twins;  ///< A subcommand may have them too.
  Run run = nullptr;
};

/// Every command in cli/commands, by name.
std::vector<Command> all_commands();

}  // namespace regent
