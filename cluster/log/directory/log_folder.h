#pragma once

// The folder that holds one partition's log.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cluster/base/ids.h"
#include "cluster/log/disk/disk.h"

namespace regent {

/// The partition number of a folder named "TOPIC-N", or "TOPICID-N.stray".
std::optional<PartitionIndex> partition_of_folder(const DirectoryEntry& entry);
/// The folder name that a deleted topic's log takes when a new topic needs the original name.
std::string stray_folder_name(const PartitionKey& key);
/// The folder in which a log is copied while it moves here from another directory.
std::string moving_folder_name(const PartitionKey& key);
std::optional<PartitionKey> partition_of_moving_folder(const DirectoryEntry& entry);

Status write_topic_id(Disk& disk, const std::string& folder, const TopicId& topic);
/// None if partition.metadata is missing or damaged.
Result<std::optional<TopicId>> read_topic_id(Disk& disk, const std::string& folder);

/// The files in a log's folder, by the offsets in their names.
struct FolderListing {
  std::map<Offset, std::int64_t> segment_sizes;
  std::map<Offset, std::int64_t> offset_index_sizes;
  std::map<Offset, std::int64_t> time_index_sizes;
  std::set<Offset> checkpoints;
  std::set<Offset> synced_markers;
  std::set<Offset> start_markers;
  std::set<Offset> compacted_markers;
  std::set<Offset> compaction_begun_markers;
  std::map<Offset, Offset> swaps;  ///< The end offset of each swap file, by its base offset.

  /// Everything below this was once synced.
  Offset synced_below() const { return synced_markers.empty() ? 0 : *synced_markers.rbegin(); }
};

Result<FolderListing> list_log_folder(Disk& disk, const std::string& folder);

}  // namespace regent
