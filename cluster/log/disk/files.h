#pragma once

// The names of what a log directory holds (docs/formats.md), and whole-file helpers.

#include <optional>
#include <string>
#include <string_view>

#include "cluster/base/ids.h"
#include "cluster/log/disk/disk.h"
#include "cluster/records/segment_name.h"

namespace regent {

namespace log_names {
inline constexpr std::string_view identity = "regent.identity";
inline constexpr std::string_view notes = "regent.notes";
inline constexpr std::string_view reserve = "regent.reserve";
inline constexpr std::string_view set_aside = "regent-set-aside";
inline constexpr std::string_view partition_metadata = "partition.metadata";

inline constexpr std::string_view deleted = ".deleted";
inline constexpr std::string_view stray = ".stray";
inline constexpr std::string_view moving = ".moving";
inline constexpr std::string_view segment = ".log";
inline constexpr std::string_view offset_index = ".index";
inline constexpr std::string_view time_index = ".timeindex";
inline constexpr std::string_view checkpoint = ".checkpoint";
inline constexpr std::string_view synced = ".synced";
inline constexpr std::string_view start = ".start";
inline constexpr std::string_view compacted = ".compacted";
inline constexpr std::string_view compaction_begun = ".begun";
inline constexpr std::string_view compacting = ".compacting";
inline constexpr std::string_view swap = ".swap";
}  // namespace log_names

std::string path_in(std::string_view directory, std::string_view name);
/// As in "FOLDER/00000000000000000042.log".
std::string offset_path(std::string_view folder, Offset offset, std::string_view extension);
/// As in "FOLDER/00000000000000000042-00000000000000000099.swap".
std::string swap_path(std::string_view folder, Offset base, Offset end);

/// Fills `into`; a file that ends sooner is `corrupt`.
Status read_exactly(File& file, std::int64_t position, std::span<char> into);
/// Everything from `position` on.
Result<Bytes> read_rest(File& file, std::int64_t position = 0);
Result<Bytes> read_whole_file(Disk& disk, const std::string& path);
/// Neither atomic nor synced.
Status write_whole_file(Disk& disk, const std::string& path, ByteView bytes);
Status sync_file(Disk& disk, const std::string& path);
/// Durably creates a directory and its parents, as far as they are missing.
Status ensure_directory(Disk& disk, const std::string& path);

template <class Outcome>
bool failed_with(const Outcome& outcome, ErrorCode code) {
  return !outcome && outcome.error().code == code;
}

Error newer_file_format(const std::string& path, std::int64_t version, std::int64_t known);

}  // namespace regent
