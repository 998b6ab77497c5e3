#pragma once

// A confined script can still start and stop its cluster's brokers, which live outside its network
// namespace: such a command has itself run again out there, on the same terminal.

#include <functional>
#include <optional>
#include <string>

#include "cli/framework/command.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// Its name belongs to the network namespace, so only what runs in there can connect.
Descriptor listen_for_commands();
/// Runs the command of one connection and gives its caller the exit code, after `before_answer`.
void serve_command(const Descriptor& connection, const std::function<void()>& before_answer);

/// If this process is confined to a cluster whose folder holds `path`, has its own command line run
/// outside, and gives the exit code.
std::optional<ExitCode> run_outside_if_confined(const std::string& path);

/// With its links resolved and a final slash, so that a prefix of it is a folder above it.
std::string resolved_folder(const std::string& folder);

}  // namespace regent
