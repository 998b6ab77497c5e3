#pragma once

#include "admin/backend/backend.h"

namespace regent {

struct BrokerLogLine {
  WallTime time;
  BrokerId broker{};
  LogLevel level = LogLevel::info;
  std::string message;
  REGENT_FIELDS(time, broker, level, message)
};

struct BrokerLogs {
  std::vector<BrokerLogLine> lines;  ///< Oldest first.
  BrokerList unreachable;            ///< Down or silent, so their lines are missing.
  REGENT_FIELDS(lines, unreachable)
};

/// Reads the recent log of filter.broker, which must answer, or else of every broker that answers.
/// A topic or partition filter keeps only the lines that name it.
Result<BrokerLogs> read_broker_logs(Backend& backend, const HistoryFilter& filter);

/// Whether `text` names the topic or one of its partitions, or with `partition` just that one.
bool mentions(std::string_view text, std::string_view topic,
              std::optional<PartitionIndex> partition);

}  // namespace regent
