#pragma once

// A command as plain data. Each family's folder defines its own, and cli/commands.cpp lists them:
//
//   Command drain_command() {
//     return {.name = "drain",
//             .summary = "Move leadership off a broker and keep it off",
//             .common = {.cluster = true, .dry_run = true},
//             .flags = {flags::broker},
//             .examples = {"regent drain --broker 2"},
//             .run = run_drain};
//   }

#include "cli/framework/flags.h"

namespace regent {

class Context;

enum class ExitCode {
  ok = 0,  ///< Done, healthy, or (without --wait) started.
  failed = 1,
  usage = 2,       ///< Bad usage or a bad input file; nothing changed.
  unfinished = 3,  ///< Run it again.
  problem = 4,     ///< A problem was found, or the action was refused before it began.
  unreachable = 5,
  unsupported = 6,
};

ExitCode exit_code_for(ErrorCode code);

/// Which of the options that commands share this one takes. Context acts on them.
struct CommonOptions {
  /// --bootstrap-server, --admin-url, --command-config, --expect-cluster-id and --timeout
  bool cluster = false;
  bool snapshot = false;  ///< --snapshot
  bool dry_run = false;   ///< --dry-run
  bool yes = false;       ///< --yes
  bool timeout = false;   ///< --timeout, for a command without `cluster`
  bool output = true;     ///< --output
  bool context = true;    ///< --context, for a command that takes --expect-cluster-id
};

/// An error is printed by the caller, and decides the exit code.
using Run = Result<ExitCode> (*)(Context&);

/// A command under the name of one of Kafka's scripts; cli/kafka_scripts defines them all. Every
/// exit code but 0 becomes 1, so `run` returns `ok` wherever Kafka's script would.
struct StandIn {
  std::string name;  ///< As in "kafka-topics.sh".
  /// Where the script prints a failure, and behind what. Usage errors always go to stderr.
  bool errors_to_stdout = false;
  std::string error_prefix = "Error: ";
  FlagList flags;  ///< Taken under this name only, beside the command's.
  /// Parse nothing: every word arrives as an operand. For scripts with a syntax of their own.
  bool raw_arguments = false;
  Run run = nullptr;
};

struct Command {
  std::string name;
  std::string summary;      ///< One line, without a full stop.
  std::string description;  ///< More for --help; wrap it at 100 columns.
  CommonOptions common;
  FlagList flags;
  /// What help calls the words that follow the flags or "--", if the command takes any.
  std::optional<std::string> operands;
  std::vector<std::string> examples;  ///< Whole command lines.
  /// Each is complete in itself and inherits nothing. A command that has them does not run.
  std::vector<Command> subcommands;
  std::vector<StandIn> stand_ins;
  Run run = nullptr;
};

/// A command under the name it was called by.
struct Invocation {
  std::string name;  ///< "regent local up", or "kafka-topics.sh".
  const Command* command = nullptr;
  const StandIn* stand_in = nullptr;

  /// The command's flags, then the stand-in's.
  FlagList own_flags() const;
  /// The flags of its common options, except those that it lists itself.
  FlagList common_flags() const;
  FlagList all_flags() const;
};

/// Those of the command and of all its subcommands.
std::vector<Invocation> stand_ins_under(const Command& command);

}  // namespace regent
