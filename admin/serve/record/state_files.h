#pragma once

// The recorder's files, as docs/formats.md describes them. For one thread.

#include <filesystem>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/model/history.h"

namespace regent {

inline constexpr std::int32_t recorder_format = 1;

struct NumberedEvent {
  std::int64_t sequence = 0;  ///< From 1, without holes unless events were lost.
  HistoryEvent event;
  REGENT_FIELDS(sequence, event)
};

/// Replaces a file durably, under a heading with the version and a checksum.
Status save_checked_file(const std::filesystem::path& path, ByteView contents);
/// Empty if the file is missing. A damaged one is renamed and counts as missing; a newer one is
/// newer_format.
Result<Bytes> read_checked_file(const std::filesystem::path& path);

/// The history on disk: files of JSON lines, of which the oldest is deleted as a new one begins.
class EventFiles {
 public:
  /// At least `most_events` are kept, and at most a fifth more.
  EventFiles(std::filesystem::path folder, std::size_t most_events)
      : folder_(std::move(folder)), events_per_file_(std::max<std::size_t>(most_events / 5, 1)) {}

  /// Passes on every line that is whole, oldest first. Call it once, before append().
  Status load(const Callback<NumberedEvent>& take);
  /// Appends and syncs those that are not on disk yet. After a failure it can be called again.
  Status append(const std::vector<NumberedEvent>& events);
  std::int64_t last_sequence() const { return last_sequence_; }

 private:
  struct File {
    std::filesystem::path path;
    std::size_t events = 0;
    std::size_t sound_bytes = 0;  ///< Anything after these is a torn write.
  };

  Status load_file(File& file, const Callback<NumberedEvent>& take);
  Status write_to_last(std::string_view lines);

  std::filesystem::path folder_;
  std::size_t events_per_file_;
  std::vector<File> files_;
  std::int64_t last_sequence_ = 0;
};

}  // namespace regent
