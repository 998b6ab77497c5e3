#pragma once

// The store of a cluster whose brokers are not running. Calls block.

#include "admin/transfer/export_file.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

/// "the embedded store at /var/lib/regent/metadata", and so on.
std::string describe_store(const BrokerConfig& config);

struct StoreReading {
  ControllerEpoch epoch{};
  StoreContents contents;
  /// Of a quorum: its voters, and those whose folders were read.
  BrokerList voters;
  BrokerList read;

  /// Whether everything that was committed is sure to be here.
  bool is_complete() const { return voters.empty() || 2 * read.size() > voters.size(); }
};

/// The embedded or ZooKeeper store that `config` names. not_found if it holds no cluster.
Result<StoreReading> read_shared_store(const BrokerConfig& config, Duration timeout);
Result<StoreReading> read_quorum_folders(const std::vector<std::string>& folders);

/// Fills the store that `config` names; for a quorum, that broker's folder. Its next controller has
/// a higher epoch than the export's. It is already_exists unless the store is empty or holds only
/// an import that was interrupted, which no broker will start from. `dry_run` stops at that check.
Status fill_store(const BrokerConfig& config, const MetadataExport& exported, Duration timeout,
                  bool dry_run);

}  // namespace regent
