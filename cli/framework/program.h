#pragma once

// From a command line to a running command: dispatch, parsing, help and completion.

#include "cli/framework/arguments.h"
#include "cli/framework/command.h"

namespace regent {

/// Every command with its stand-ins, in the order of the help. cli/commands.cpp defines it.
std::vector<Command> all_commands();

/// Runs the command that `words` names, the program's own name first, and gives the exit status.
int run_program(const std::vector<Command>& commands, std::vector<std::string> words);

/// Parses the words after the command's name and checks each value. Errors are invalid_usage, but
/// for a stand-in a value that does not fit its type is invalid_input.
Result<Arguments> parse_arguments(const Invocation& call, const std::vector<std::string>& words);

inline constexpr std::size_t help_width = 100;

/// Runs a command or stand-in whose arguments have been parsed, and prints its failure.
ExitCode run_parsed(const Invocation& call, Arguments arguments);

/// What --help prints. Below help_width, the description is left for lay_out() to wrap.
std::string help_text(const Invocation& call, std::size_t width = help_width);

/// What `regent --complete WORD...` prints for the shells' scripts in cli/packaging. `words` is a
/// command line from the program's name up to the cursor; the last word may be empty.
///
/// The first line says what the last word is: "files", "folders", "commands", or "words". In the
/// last case the candidates follow, one a line, each with a tab and what it means.
std::string completions(const Command& program, const std::vector<std::string>& words);

}  // namespace regent
