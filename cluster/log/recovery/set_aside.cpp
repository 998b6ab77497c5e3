#include "cluster/log/recovery/set_aside.h"

#include <algorithm>

#include "cluster/log/disk/files.h"

namespace regent {
namespace {

/// One file is easier to read back than many, but the loop waits while it is copied.
constexpr std::int64_t max_copied_bytes = 64 * mebibyte;

/// Gives `visit` the bytes of a segment from `position` on, piece by piece.
template <class Visit>
Status read_segment_from(const LogState& log, Offset base, std::int64_t position, std::int64_t size,
                         Visit visit) {
  REGENT_ASSIGN(file, log.context.disk.open(log.segment_path(base), IfMissing::fail));
  Bytes piece;
  for (; position < size; position += std::ssize(piece)) {
    piece.resize(std::min(mebibyte, size - position));
    REGENT_TRY(read_exactly(*file, position, piece));
    REGENT_TRY(visit(ByteView(piece)));
  }
  return {};
}

Status fill_set_aside(const LogState& log, const FolderListing& listing, const Segment& last,
                      SetAsideFiles& aside) {
  Disk& disk = log.context.disk;
  REGENT_TRY(disk.make_directory(aside.folder));
  REGENT_TRY(write_topic_id(disk, aside.folder, log.key.topic));
  REGENT_ASSIGN(copy, disk.open(offset_path(aside.folder, last.end.offset, log_names::segment),
                                IfMissing::create));
  std::int64_t copied = 0;
  const auto append = [&](ByteView piece) {
    return copy->write_at(std::exchange(copied, copied + std::ssize(piece)), piece);
  };
  for (const auto& [base, size] : listing.segment_sizes) {
    if (base < last.base) continue;
    if (base > last.end.offset && copied + size > max_copied_bytes) break;
    REGENT_TRY(
        read_segment_from(log, base, base == last.base ? last.end.position : 0, size, append));
    aside.first_to_move = base + 1;
  }
  REGENT_TRY(copy->sync());
  REGENT_TRY(sync_file(disk, path_in(aside.folder, log_names::partition_metadata)));
  REGENT_TRY(disk.sync_directory(aside.folder));
  return disk.sync_directory(path_in(log.directory->path(), log_names::set_aside));
}

}  // namespace

Result<SetAsideFiles> copy_aside(const LogState& log, const FolderListing& listing,
                                 const Segment& last) {
  REGENT_ASSIGN(folder, log.directory->set_aside_path(log.name));
  SetAsideFiles aside{folder};
  const Status filled = fill_set_aside(log, listing, last, aside);
  if (filled) return aside;
  if (!failed_with(filled, ErrorCode::already_exists)) REGENT_TRY(log.context.disk.remove(folder));
  return filled.error();
}

Result<bool> is_only_torn(const LogState& log, const FolderListing& listing, const Segment& last) {
  for (const auto& [base, size] : listing.segment_sizes) {
    if (base > last.base && size > 0) return false;
  }
  const auto listed = listing.segment_sizes.find(last.base);
  if (listed == listing.segment_sizes.end()) return true;
  const std::int64_t left = listed->second - last.end.position;
  if (left < static_cast<std::int64_t>(batch_header_bytes)) return true;

  Bytes first_bytes;
  bool all_zero = true;
  REGENT_TRY(
      read_segment_from(log, last.base, last.end.position, listed->second, [&](ByteView piece) {
        if (first_bytes.empty()) first_bytes = piece.substr(0, batch_header_bytes);
        all_zero = all_zero && piece.find_first_not_of('\0') == ByteView::npos;
        return Status();
      }));
  const auto header = BatchView::of_header(first_bytes);
  return all_zero || (header && static_cast<std::int64_t>(header->size()) > left &&
                      last.end.offset >= listing.synced_below());
}

}  // namespace regent
