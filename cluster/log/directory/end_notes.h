#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/log/disk/disk.h"

namespace regent {

/// Records the end of each log in a directory. The file is memory-mapped, so an update costs no
/// system call and survives a process crash. After a restart it shows whether records have gone
/// missing. After a power cut its contents cannot be trusted.
class EndNotes {
 public:
  using Slot = std::size_t;

  struct Note {
    Slot slot = 0;
    Offset end_offset = 0;
    std::optional<LeaderEpoch> last_epoch;
    Offset high_watermark = 0;
  };

  /// The flag for a failed write or sync. Any thread may raise it, even after the notes are gone.
  class FailureFlag {
   public:
    explicit FailureFlag(std::unique_ptr<Mapping> header) : header_(std::move(header)) {}
    bool raised() const;
    void set(bool raised) const;

   private:
    std::shared_ptr<Mapping> header_;
  };

  /// Starts afresh if the file is missing or damaged.
  static Result<std::unique_ptr<EndNotes>> open(Disk& disk, const std::string& path);

  /// Whether open() found the notes of an earlier run.
  bool was_found() const { return was_found_; }
  const std::map<PartitionKey, Note>& found() const { return found_; }
  const FailureFlag& failure_flag() const { return *failure_flag_; }

  Result<Slot> add(const PartitionKey& key);
  void remove(Slot slot);
  void note_end(Slot slot, Offset end_offset, std::optional<LeaderEpoch> last_epoch);
  void note_high_watermark(Slot slot, Offset offset);
  /// The latest revision of the metadata that the broker has seen. A power cut can only lower it.
  std::int64_t revision() const;
  void note_revision(std::int64_t revision);
  Status sync() { return file_->sync(); }

 private:
  Status load(const std::string& path);
  void read_slots(std::size_t first);
  char* slot_bytes(Slot slot);

  std::unique_ptr<File> file_;
  std::unique_ptr<Mapping> mapping_;
  std::size_t size_ = 0;
  std::optional<FailureFlag> failure_flag_;
  std::vector<Slot> free_slots_;
  bool was_found_ = false;
  std::map<PartitionKey, Note> found_;
};

}  // namespace regent
