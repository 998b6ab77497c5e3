#pragma once

#include "cli/framework/command.h"

namespace regent {

Command acls_command();
Command users_command();
Command quotas_command();

}  // namespace regent
