#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/log/log_context.h"
#include "cluster/log/segment/epoch_history.h"
#include "cluster/log/segment/producer_table.h"
#include "cluster/log/segment/segment.h"

namespace regent {

/// One log, as its writer, reader, syncer and recovery share it.
struct LogState {
  LogState(LogContext& shared, const PartitionKey& partition, std::string folder_name)
      : context(shared), key(partition), name(std::move(folder_name)) {}

  LogContext& context;
  PartitionKey key;
  std::string name;  ///< The name of the log's folder, as in "orders-0".
  LogOptions options;
  Log::Handlers handlers;

  // Unset until it has a folder.
  LogDirectory* directory = nullptr;
  std::string folder;
  EndNotes::Slot slot = 0;

  LogDirectory* chosen = nullptr;       ///< Where its folder is to be made, while it has none.
  LogDirectory* destination = nullptr;  ///< Set while it moves to another directory.
  /// How much of each file, by its path, a move has copied. Whoever changes a file other than by
  /// appending to it must erase its entry.
  std::map<std::string, std::int64_t> copied;

  /// Contiguous, and there is always at least one. Only the last may be empty.
  std::vector<Segment> segments{Segment(0)};
  /// The first offset that is served. It lies in the first segment, unless that is about to go.
  Offset start = 0;
  Offset compacted_below = 0;
  /// Records below this may have replaced earlier ones, even in a pass that a crash cut short or
  /// that a leader ran before this log was copied.
  Offset compaction_begun_below = 0;
  EpochHistory epochs;  ///< Like `producers`, it also covers offsets below `start`.
  ProducerTable producers;
  Offset high_watermark = 0;
  std::optional<Offset> damaged_from;

  std::set<Offset> checkpoints;
  std::int64_t bytes_since_checkpoint = 0;
  Offset synced_offset = 0;
  Offset synced_marker = 0;  ///< The offset that its ".synced" file names.
  /// Whether the folder, and the names in it, would outlast a power cut.
  bool names_synced = true;
  /// Rises when files are truncated or moved, which invalidates background work under way.
  std::uint64_t generation = 0;
  Lifetime lifetime;

  Offset first_base() const { return segments.front().base; }
  Offset end_offset() const { return segments.back().end.offset; }
  std::int64_t size_bytes() const;
  /// The index of the segment that holds `offset`; the last, for offsets past the end.
  std::size_t segment_holding(Offset offset) const;
  std::string segment_path(Offset base) const;

  /// Records that the log now has a folder, called `name`, in `home`.
  void attach_folder(LogDirectory& home);
  /// Undoes attach_folder(). Call it before the folder is renamed or removed.
  void leave_folder();

  /// Makes a move copy again the segments from `base` on, and every file that is not a segment.
  void note_rewritten(Offset base);

  /// Records damage in a segment and tells the handler, if it is earlier than any known.
  void note_damage(Offset offset, const Error& why);
  /// Handles a failed write, and returns it as disk_full or io_error.
  Error note_failed_write(const Error& cause, std::int64_t bytes = 0);
};

}  // namespace regent
