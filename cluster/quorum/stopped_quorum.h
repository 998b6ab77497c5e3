#pragma once

// Reading and filling the folders of voters that are not running.

#include "cluster/log/disk/disk.h"
#include "cluster/store/metadata_store.h"

namespace regent {

struct QuorumReading {
  ControllerEpoch epoch{};
  StoreContents contents;
  BrokerList voters;  ///< Empty if no quorum has been founded in any of the folders.
  BrokerList read;    ///< The voters whose journals were among those read.
};

/// What an election among these folders would leave. Errors: not_found, in_use, wrong_cluster,
/// corrupt, newer_format, and the disk's.
Result<QuorumReading> read_quorum(Disk& disk, const std::vector<std::string>& folders);

/// Leaves metadata in a voter's folder, for the quorum to be founded with. It is already_exists if
/// the folder holds any; with `dry_run` it only checks that.
Status import_into_quorum(Disk& disk, const std::string& folder, BrokerId broker,
                          ControllerEpoch epoch, StoreContents contents, bool dry_run);

}  // namespace regent
