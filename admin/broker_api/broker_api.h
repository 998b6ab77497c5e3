#pragma once

// The broker's side of the admin API.

#include "admin/server/admin_server.h"
#include "admin/server/served_cluster.h"
#include "cluster/broker/admin_port.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/loop/event_loop.h"

namespace regent {

/// The broker's latest log lines, oldest first. Called from any thread.
using RecentLog = std::function<std::vector<LogLine>()>;

ApiOptions api_options_of(const BrokerConfig& config);

/// The cluster as this broker knows it. Each call is posted to the broker's loop, and waits for the
/// answer with a deadline. Call close() on the loop's thread, before destroying the broker.
/// `own_subject` is that of its certificate, if that is what it logs in with.
std::unique_ptr<ServedCluster> served_broker(const BrokerConfig& config,
                                             const std::string& own_subject, EventLoop& loop,
                                             AdminPort& broker, RecentLog recent_log);

}  // namespace regent
