#pragma once

#include "admin/broker_api/broker_api.h"

namespace regent {

/// Runs a broker on the real clock, network and disk until it has stopped.
Status serve_broker(const BrokerConfig& config, const RecentLog& recent_log);

}  // namespace regent
