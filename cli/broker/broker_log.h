#pragma once

#include "admin/server/admin_server.h"

namespace regent {

/// Sends the log to stdout from now on, and gives the reader of its latest lines.
RecentLog start_broker_log();

}  // namespace regent
