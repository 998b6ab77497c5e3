#include "cluster/log/directory/log_folder.h"

#include <limits>

#include "cluster/base/text.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

constexpr std::int64_t partition_metadata_version = 0;

/// The value of a line such as "version: 0".
std::string_view metadata_value(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return trim(line.substr(key.size()));
  }
  return {};
}

}  // namespace

std::optional<PartitionIndex> partition_of_folder(const DirectoryEntry& entry) {
  std::string_view name = entry.name;
  if (name.ends_with(log_names::stray)) name.remove_suffix(log_names::stray.size());
  const std::size_t dash = name.rfind('-');
  if (!entry.is_directory || dash == std::string_view::npos || dash == 0) return {};
  const std::string_view digits = name.substr(dash + 1);
  const auto index = parse_integer(digits);
  if (!index || *index > std::numeric_limits<PartitionIndex>::max() ||
      std::to_string(*index) != digits) {
    return {};
  }
  return static_cast<PartitionIndex>(*index);
}

std::string stray_folder_name(const PartitionKey& key) {
  return fmt::format("{}-{}{}", to_string(key.topic), key.index, log_names::stray);
}

std::string moving_folder_name(const PartitionKey& key) {
  return fmt::format("{}-{}{}", to_string(key.topic), key.index, log_names::moving);
}

std::optional<PartitionKey> partition_of_moving_folder(const DirectoryEntry& entry) {
  if (!entry.name.ends_with(log_names::moving)) return {};
  const std::string stem = entry.name.substr(0, entry.name.size() - log_names::moving.size());
  const auto index = partition_of_folder({stem, entry.is_directory});
  const auto topic = parse_uuid(stem.substr(0, stem.rfind('-')));
  if (!index || !topic) return {};
  return PartitionKey{TopicId{*topic}, *index};
}

Status write_topic_id(Disk& disk, const std::string& folder, const TopicId& topic) {
  return write_whole_file(
      disk, path_in(folder, log_names::partition_metadata),
      fmt::format("version: {}\ntopic_id: {}", partition_metadata_version, to_string(topic)));
}

Result<std::optional<TopicId>> read_topic_id(Disk& disk, const std::string& folder) {
  const std::string path = path_in(folder, log_names::partition_metadata);
  const auto text = read_whole_file(disk, path);
  if (failed_with(text, ErrorCode::not_found)) return {std::nullopt};
  if (!text) return text.error();
  const auto version = parse_integer(metadata_value(*text, "version:"));
  if (version > partition_metadata_version) {
    return newer_file_format(path, *version, partition_metadata_version);
  }
  const auto bits = parse_uuid(metadata_value(*text, "topic_id:"));
  if (!version || !bits) return {std::nullopt};
  return {TopicId{*bits}};
}

Result<FolderListing> list_log_folder(Disk& disk, const std::string& folder) {
  REGENT_ASSIGN(entries, disk.list(folder));
  FolderListing listing;
  for (const DirectoryEntry& entry : entries) {
    const std::string_view name = entry.name;
    const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
    if (const std::size_t dash = name.find('-'); dash != std::string_view::npos) {
      const auto base = offset_in_name(name, name.substr(dash));
      const auto end = offset_in_name(name.substr(dash + 1), log_names::swap);
      if (base && end && *base < *end) listing.swaps[*base] = *end;
    }
    const auto offset = offset_in_name(name, extension);
    if (!offset) continue;
    if (extension == log_names::segment) listing.segment_sizes[*offset] = entry.size;
    if (extension == log_names::offset_index) listing.offset_index_sizes[*offset] = entry.size;
    if (extension == log_names::time_index) listing.time_index_sizes[*offset] = entry.size;
    if (extension == log_names::checkpoint) listing.checkpoints.insert(*offset);
    if (extension == log_names::synced) listing.synced_markers.insert(*offset);
    if (extension == log_names::start) listing.start_markers.insert(*offset);
    if (extension == log_names::compacted) listing.compacted_markers.insert(*offset);
    if (extension == log_names::compaction_begun) listing.compaction_begun_markers.insert(*offset);
  }
  return listing;
}

}  // namespace regent
