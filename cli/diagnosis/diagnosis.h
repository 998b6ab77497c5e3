#pragma once

// The commands that say what state a cluster is in, and how it got there.

#include "cli/framework/context.h"

namespace regent {

Command doctor_command();
Command whatif_command();
Command history_command();
Command logs_command();
Command snapshot_command();
Command top_command();

}  // namespace regent
