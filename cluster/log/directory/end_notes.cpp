#include "cluster/log/directory/end_notes.h"

#include <atomic>

#include "cluster/log/disk/files.h"

namespace regent {
namespace {

/// The file is an array of slots, of which the first is the header.
namespace notes_layout {
constexpr std::size_t slot_bytes = 64;
constexpr std::size_t page_bytes = 4096;

constexpr ByteView magic = "RGNTNOTE";
constexpr std::int32_t current_version = 1;
constexpr std::size_t version = 8;
constexpr std::size_t failed = 12;
constexpr std::size_t revision = 16;

constexpr std::size_t topic_high = 0;
constexpr std::size_t topic_low = 8;
constexpr std::size_t partition = 16;
constexpr std::size_t in_use = 20;
constexpr std::size_t end_offset = 24;
constexpr std::size_t high_watermark = 32;
constexpr std::size_t last_epoch = 40;
}  // namespace notes_layout

/// Writes one field atomically and in program order, as the process can be killed between any two.
template <std::integral T>
void store_note(char* at, T value) {
  std::atomic_ref(*reinterpret_cast<T*>(at))
      .store(swap_to_big_endian(value), std::memory_order_release);
}

}  // namespace

bool EndNotes::FailureFlag::raised() const { return header_->data()[notes_layout::failed] != 0; }

void EndNotes::FailureFlag::set(bool raised) const {
  store_note<std::int8_t>(header_->data() + notes_layout::failed, raised ? 1 : 0);
}

Result<std::unique_ptr<EndNotes>> EndNotes::open(Disk& disk, const std::string& path) {
  auto notes = std::make_unique<EndNotes>();
  REGENT_ASSIGN(file, disk.open(path, IfMissing::create));
  notes->file_ = std::move(file);
  REGENT_TRY(notes->load(path));
  return notes;
}

Status EndNotes::load(const std::string& path) {
  REGENT_ASSIGN(bytes, read_rest(*file_));
  was_found_ = bytes.size() >= notes_layout::page_bytes && bytes.starts_with(notes_layout::magic);
  if (was_found_) {
    const auto version = load_big_endian<std::int32_t>(&bytes[notes_layout::version]);
    if (version > notes_layout::current_version) {
      return newer_file_format(path, version, notes_layout::current_version);
    }
    bytes.resize(bytes.size() - bytes.size() % notes_layout::page_bytes);
  } else {
    REGENT_TRY(file_->truncate(0));
    bytes = notes_layout::magic;
    append_big_endian(bytes, notes_layout::current_version);
    bytes.resize(notes_layout::page_bytes);
    // Start out as failed, so that the next start sees the loss if this one dies before noting it.
    bytes[notes_layout::failed] = 1;
  }
  // Fill any hole in the file: writing to a mapped hole on a full disk would raise SIGBUS.
  REGENT_TRY(file_->write_at(0, bytes));
  size_ = bytes.size();
  REGENT_ASSIGN(mapping, file_->map(size_));
  mapping_ = std::move(mapping);
  REGENT_ASSIGN(header, file_->map(notes_layout::slot_bytes));
  failure_flag_.emplace(std::move(header));
  read_slots(1);
  return {};
}

void EndNotes::read_slots(std::size_t first) {
  for (Slot slot = size_ / notes_layout::slot_bytes - 1; slot >= first; --slot) {
    const char* at = slot_bytes(slot);
    if (at[notes_layout::in_use] == 0) {
      free_slots_.push_back(slot);
      continue;
    }
    const PartitionKey key{{{load_big_endian<std::uint64_t>(at + notes_layout::topic_high),
                             load_big_endian<std::uint64_t>(at + notes_layout::topic_low)}},
                           load_big_endian<PartitionIndex>(at + notes_layout::partition)};
    Note note{slot, load_big_endian<Offset>(at + notes_layout::end_offset), std::nullopt,
              load_big_endian<Offset>(at + notes_layout::high_watermark)};
    const auto epoch = load_big_endian<std::int32_t>(at + notes_layout::last_epoch);
    if (epoch >= 0) note.last_epoch = LeaderEpoch{epoch};
    if (!found_.emplace(key, note).second) remove(slot);
  }
}

Result<EndNotes::Slot> EndNotes::add(const PartitionKey& key) {
  if (free_slots_.empty()) {
    REGENT_TRY(file_->write_at(static_cast<std::int64_t>(size_), Bytes(size_, '\0')));
    REGENT_ASSIGN(mapping, file_->map(2 * size_));
    mapping_ = std::move(mapping);
    read_slots(std::exchange(size_, 2 * size_) / notes_layout::slot_bytes);
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  char* at = slot_bytes(slot);
  store_note(at + notes_layout::topic_high, key.topic.high);
  store_note(at + notes_layout::topic_low, key.topic.low);
  store_note(at + notes_layout::partition, key.index);
  note_end(slot, 0, std::nullopt);
  note_high_watermark(slot, 0);
  store_note<std::int8_t>(at + notes_layout::in_use, 1);
  return slot;
}

void EndNotes::remove(Slot slot) {
  store_note<std::int8_t>(slot_bytes(slot) + notes_layout::in_use, 0);
  free_slots_.push_back(slot);
}

void EndNotes::note_end(Slot slot, Offset end_offset, std::optional<LeaderEpoch> last_epoch) {
  char* at = slot_bytes(slot);
  // Clear the epoch first, so that a kill midway leaves it unknown, never wrong.
  store_note<std::int32_t>(at + notes_layout::last_epoch, -1);
  store_note(at + notes_layout::end_offset, end_offset);
  if (last_epoch) store_note(at + notes_layout::last_epoch, raw(*last_epoch));
}

void EndNotes::note_high_watermark(Slot slot, Offset offset) {
  store_note(slot_bytes(slot) + notes_layout::high_watermark, offset);
}

std::int64_t EndNotes::revision() const {
  return load_big_endian<std::int64_t>(mapping_->data() + notes_layout::revision);
}

void EndNotes::note_revision(std::int64_t revision) {
  store_note(slot_bytes(0) + notes_layout::revision, revision);
}

char* EndNotes::slot_bytes(Slot slot) { return mapping_->data() + slot * notes_layout::slot_bytes; }

}  // namespace regent
