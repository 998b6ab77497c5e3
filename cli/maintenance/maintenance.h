#pragma once

// The commands that take brokers out of service or out of the quorum, and back in.

#include "cli/framework/context.h"

namespace regent {

Command drain_command();
Command undrain_command();
Command shutdown_command();
Command roll_command();
Command quorum_command();

}  // namespace regent
