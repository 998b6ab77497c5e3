#include "cluster/quorum/journal.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/log/disk/files.h"
#include "cluster/wire/packed.h"

namespace regent::quorum {
namespace {

constexpr std::string_view journal_magic = "regent-quorum ";
constexpr std::string_view journal_name = "journal";
constexpr std::string_view draft_name = "journal.draft";
constexpr std::size_t mark_position = 16;
constexpr std::size_t record_header_size = 8;
constexpr std::size_t first_record_position = mark_position + record_header_size + 8;

Bytes journal_record(ByteView payload) {
  Bytes record;
  append_big_endian(record, static_cast<std::uint32_t>(payload.size()));
  append_big_endian(record, crc32c(payload));
  return record += payload;
}

Bytes mark_record(std::int64_t synced_to) {
  Bytes payload;
  append_big_endian(payload, synced_to);
  return journal_record(payload);
}

/// None unless a whole record starts at `position`.
std::optional<ByteView> payload_at(ByteView file, std::size_t position) {
  if (position + record_header_size > file.size()) return std::nullopt;
  const auto size = load_big_endian<std::uint32_t>(&file[position]);
  const ByteView payload = file.substr(position + record_header_size, size);
  const bool whole = size > 0 && payload.size() == size &&
                     crc32c(payload) == load_big_endian<std::uint32_t>(&file[position + 4]);
  return whole ? std::optional(payload) : std::nullopt;
}

bool replay_record(ByteView payload, RaftLog& log) {
  std::vector<LogUpdate> updates;
  return wire::unpack(payload, updates) &&
         std::ranges::all_of(updates, [&](LogUpdate& it) { return log.apply(std::move(it)); });
}

Error damaged_journal(const std::string& path, std::string_view problem) {
  return fail(ErrorCode::corrupt,
              "the metadata quorum's journal {} is damaged: {}. If a majority of the voters is "
              "intact, move its folder away and start the broker, which is then readmitted",
              printable(path), problem);
}

Status check_journal_format(const std::string& path, ByteView file) {
  const ByteView line = file.substr(0, file.find('\n'));
  const auto format = line.starts_with(journal_magic)
                          ? parse_integer(line.substr(journal_magic.size()))
                          : std::nullopt;
  if (!format || *format < 1) return damaged_journal(path, "it does not begin as one");
  if (*format > quorum_format) return newer_file_format(path, *format, quorum_format);
  return {};
}

}  // namespace

Result<std::unique_ptr<Journal>> Journal::open(Disk& disk, const std::string& folder) {
  REGENT_TRY(ensure_directory(disk, folder));
  auto lock = disk.lock(folder);
  if (failed_with(lock, ErrorCode::in_use)) {
    return fail(ErrorCode::in_use, "the quorum's folder {} is in use by a running broker",
                printable(folder));
  }
  if (!lock) return lock.error();
  return std::make_unique<Journal>(disk, folder, std::move(*lock));
}

Journal::Journal(Disk& disk, std::string folder, std::unique_ptr<DirectoryLock> lock)
    : disk_(disk),
      folder_(std::move(folder)),
      path_(path_in(folder_, journal_name)),
      lock_(std::move(lock)) {}

Result<std::optional<JournalContents>> Journal::read() {
  auto opened = disk_.open(path_, IfMissing::fail);
  if (failed_with(opened, ErrorCode::not_found)) return std::optional<JournalContents>();
  if (!opened) return opened.error();
  // What a failed sync left only in the cache must not be taken for stored.
  (*opened)->forget_cached();
  REGENT_ASSIGN(bytes, read_rest(**opened));
  REGENT_TRY(check_journal_format(path_, bytes));

  JournalContents contents;
  std::size_t end = first_record_position;
  while (const auto payload = payload_at(bytes, end)) {
    const bool understood = end == first_record_position ? wire::unpack(*payload, contents)
                                                         : replay_record(*payload, contents.log);
    if (!understood) {
      return damaged_journal(path_, fmt::format("the record at byte {} makes no sense", end));
    }
    end += record_header_size + payload->size();
  }
  const auto mark = payload_at(bytes, mark_position);
  const bool marked = mark && mark->size() == sizeof(std::uint64_t);
  if (end == first_record_position ||
      (marked && end < load_big_endian<std::uint64_t>(mark->data()))) {
    return damaged_journal(path_, fmt::format("it cannot be read from byte {} on", end));
  }
  end_ = static_cast<std::int64_t>(end);
  torn_bytes_ = static_cast<std::int64_t>(ByteView(bytes).substr(end).find_last_not_of('\0') + 1);
  file_ = std::move(*opened);
  return std::optional(std::move(contents));
}

Status Journal::recover() {
  REGENT_TRY(disk_.remove(path_in(folder_, draft_name)));
  if (torn_bytes_ > 0) {
    log_warning("{} ends in a write that was cut short and never acknowledged; dropping it",
                printable(path_));
    // Zeros rather than a cut, which would give up the space that is reserved.
    REGENT_TRY(file_->write_at(end_, Bytes(std::exchange(torn_bytes_, 0), '\0')));
  }
  REGENT_TRY(file_->sync());
  REGENT_TRY(disk_.sync_directory(folder_));
  mark_synced();
  reserve_ahead();
  return {};
}

Status Journal::append(const std::vector<LogUpdate>& updates) {
  if (file_ == nullptr) {
    return fail(ErrorCode::io_error, "{} cannot be trusted after a failed sync", printable(path_));
  }
  const Bytes record = journal_record(wire::packed(updates));
  REGENT_TRY(file_->write_at(end_, record));
  if (Status synced = file_->sync(); !synced) {
    file_.reset();
    return synced;
  }
  end_ += std::ssize(record);
  mark_synced();
  reserve_ahead();
  return {};
}

Status Journal::rewrite(const JournalContents& contents) {
  const Bytes record = journal_record(wire::packed(contents));
  const auto end = static_cast<std::int64_t>(first_record_position + record.size());
  const Bytes bytes =
      fmt::format("{}{}\n", journal_magic, quorum_format) + mark_record(end) + record;
  if (Status written = write_draft(bytes); !written) {
    (void)disk_.remove(path_in(folder_, draft_name));  // It holds space; recover() tries again.
    return written;
  }
  file_.reset();
  REGENT_TRY(disk_.rename(path_in(folder_, draft_name), path_));
  REGENT_TRY(disk_.sync_directory(folder_));
  REGENT_ASSIGN(file, disk_.open(path_, IfMissing::fail));
  file_ = std::move(file);
  end_ = reserved_to_ = end;
  reserve_ahead();
  return {};
}

Status Journal::write_draft(ByteView bytes) {
  const std::string path = path_in(folder_, draft_name);
  REGENT_TRY(disk_.remove(path));
  REGENT_ASSIGN(draft, disk_.open(path, IfMissing::create));
  REGENT_TRY(draft->write_at(0, bytes));
  return draft->sync();
}

/// Tells a torn tail from damage to what was acknowledged. It may lag, so it needs no sync.
void Journal::mark_synced() { (void)file_->write_at(mark_position, mark_record(end_)); }

/// Disks fill together, and deleting a topic to free them takes a commit.
void Journal::reserve_ahead() {
  const Result<DiskSpace> space = disk_.space(folder_);
  if (!space) return;
  const std::int64_t ahead = std::min(space->total_bytes / 32, 16 * mebibyte);
  if (reserved_to_ - end_ < ahead / 2 && file_->reserve(end_ + ahead)) reserved_to_ = end_ + ahead;
}

}  // namespace regent::quorum
