#pragma once

#include "admin/broker_api/broker_api.h"

namespace regent {

/// Sends the log to stdout from now on, and gives the reader of its latest lines.
RecentLog start_broker_log();

}  // namespace regent
