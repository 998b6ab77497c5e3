#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/log/log_state.h"
#include "cluster/log/log_store.h"

namespace regent {

struct StartedLogs {
  DiskIdentity identity;
  std::vector<DirectoryIdentity> records;  ///< As now stored, in the order of the directories.
  std::map<PartitionKey, std::unique_ptr<LogState>> logs;
};

/// Opens the directories into `context`, recovers their logs, decides whether any record may have
/// been lost since the last run, and durably records this one. A crash at any point leaves the
/// next start no more trusting than this one.
Result<StartedLogs> start_logs(LogContext& context, BrokerId broker,
                               const std::vector<std::string>& directories);

}  // namespace regent
