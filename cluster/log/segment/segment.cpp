#include "cluster/log/segment/segment.h"

#include <algorithm>

#include "cluster/log/disk/files.h"

namespace regent {

Status SegmentIndex::store(Disk& disk, const std::string& path) {
  // Create no empty index files: with thousands of small logs they would be most of the cost.
  const bool is_empty = stored_bytes == 0 && recent.empty();
  auto opened = disk.open(path, is_empty ? IfMissing::fail : IfMissing::create);
  if (is_empty && failed_with(opened, ErrorCode::not_found)) return {};
  REGENT_ASSIGN(file, std::move(opened));
  REGENT_ASSIGN(present, read_rest(*file, stored_bytes));
  const std::int64_t size = stored_bytes + std::ssize(recent);
  if (!present.starts_with(recent)) REGENT_TRY(file->write_at(stored_bytes, recent));
  if (present.size() > recent.size()) REGENT_TRY(file->truncate(size));
  stored_bytes = size;
  Bytes().swap(recent);
  return {};
}

Segment::Segment(Offset base_offset) : base(base_offset) {
  end = recheck_from = next_recheck_from = verified_from = start();
}

void Segment::note_batch(const BatchView& batch, std::int32_t index_interval_bytes) {
  const Offset last_offset = batch.end_offset() - 1;
  if (batch.max_timestamp() > max_timestamp) {
    max_timestamp = batch.max_timestamp();
    max_timestamp_offset = last_offset;
  }
  if (end.position - last_indexed_position > index_interval_bytes) {
    append_big_endian(offset_index.recent, static_cast<std::int32_t>(last_offset - base));
    append_big_endian(offset_index.recent, static_cast<std::int32_t>(end.position));
    last_indexed_position = end.position;
    index_latest_time();
  }
  if (end.position - next_recheck_from.position >= rechecked_bytes) {
    recheck_from = std::exchange(next_recheck_from, end);
  }
  end = {batch.end_offset(), end.position + static_cast<std::int64_t>(batch.size())};
}

void Segment::index_latest_time() {
  if (max_timestamp <= last_indexed_timestamp) return;
  append_big_endian(time_index.recent, max_timestamp);
  append_big_endian(time_index.recent, static_cast<std::int32_t>(max_timestamp_offset - base));
  last_indexed_timestamp = max_timestamp;
}

Status Segment::store_indexes(Disk& disk, const std::string& folder) {
  REGENT_TRY(offset_index.store(disk, offset_path(folder, base, log_names::offset_index)));
  return time_index.store(disk, offset_path(folder, base, log_names::time_index));
}

void Segment::trust_all() {
  verified_from = start();
  offset_index.trusted_from = time_index.trusted_from = 0;
}

void Segment::trust_nothing() {
  verified_from = end;
  for (SegmentIndex* index : {&offset_index, &time_index}) {
    index->trusted_from = index->stored_bytes + std::ssize(index->recent);
  }
}

Status check_stored_batch(const BatchView& batch, Offset expected_offset) {
  if (!batch.checksum_matches()) return fail(ErrorCode::corrupt, "a batch fails its checksum");
  if (batch.base_offset() == expected_offset) return {};
  return fail(ErrorCode::corrupt, "a batch has offset {} where {} comes next", batch.base_offset(),
              expected_offset);
}

Result<BatchView> BatchScanner::next() {
  REGENT_ASSIGN(header_bytes, peek(batch_header_bytes));
  const auto header = BatchView::of_header(header_bytes);
  if (!header) return fail(ErrorCode::corrupt, "a batch's header is cut short or malformed");
  const auto size = static_cast<std::int64_t>(header->size());
  if (size > end_position_ - next_.position) {
    return fail(ErrorCode::corrupt, "a batch is cut short");
  }
  REGENT_ASSIGN(bytes, peek(size));
  const auto batch = BatchView::of(bytes);
  if (!batch) return fail(ErrorCode::corrupt, "a batch is cut short");
  REGENT_TRY(check_stored_batch(*batch, next_.offset));
  next_ = {batch->end_offset(), next_.position + size};
  return *batch;
}

Result<ByteView> BatchScanner::peek(std::size_t count) {
  // Large enough to make system calls cheap, small enough to stay in the processor's cache.
  constexpr std::size_t chunk_bytes = 256 * kibibyte;
  if (next_.position + count > buffer_position_ + buffer_.size()) {
    // Read the next header too, or every large batch would be read twice.
    const std::size_t wanted = count + (count > chunk_bytes ? batch_header_bytes : chunk_bytes);
    buffer_position_ = next_.position;
    buffer_.resize(std::min<std::size_t>(wanted, end_position_ - next_.position));
    REGENT_ASSIGN(size, file_.read_at(buffer_position_, buffer_));
    buffer_.resize(size);
  }
  return ByteView(buffer_).substr(next_.position - buffer_position_);
}

}  // namespace regent
