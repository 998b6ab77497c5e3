#include "cluster/log/produced_batch.h"

#include <algorithm>

namespace regent {
namespace {

Result<BatchView> frame_produced(ByteView bytes, std::int32_t max_batch_bytes) {
  if (bytes.size() > batch_layout::magic && bytes[batch_layout::magic] != batch_magic) {
    return fail(ErrorCode::invalid_record, "record format {} is not supported; use format 2",
                static_cast<int>(bytes[batch_layout::magic]));
  }
  const auto batch = BatchView::of(bytes);
  if (!batch) return fail(ErrorCode::corrupt, "the batch is cut short or its header is malformed");
  if (batch->size() != bytes.size()) {
    return fail(ErrorCode::invalid_record, "a request may hold only one batch for a partition");
  }
  if (std::ssize(bytes) > max_batch_bytes) {
    return fail(ErrorCode::record_too_large, "the batch has {} bytes, and max.message.bytes is {}",
                bytes.size(), max_batch_bytes);
  }
  if (!batch->checksum_matches()) return fail(ErrorCode::corrupt, "the batch fails its checksum");
  return *batch;
}

Status check_produced_header(const BatchView& batch) {
  if ((batch.attributes() & (batch_layout::transactional_bit | batch_layout::control_bit)) != 0) {
    return fail(ErrorCode::invalid_record, "transactions are not supported");
  }
  if ((batch.attributes() & ~batch_layout::codec_bits) != 0) {
    return fail(ErrorCode::invalid_record, "the batch has attributes that only a broker may set");
  }
  if (batch.record_count() != std::int64_t{batch.last_offset_delta()} + 1) {
    return fail(ErrorCode::invalid_record, "the batch declares {} records but spans {} offsets",
                batch.record_count(), std::int64_t{batch.last_offset_delta()} + 1);
  }
  const ProducerStamp producer = batch.producer();
  if (producer.id >= 0 && (producer.epoch < 0 || producer.base_sequence < 0)) {
    return fail(ErrorCode::invalid_record, "producer {} sent no epoch or sequence", producer.id);
  }
  return {};
}

Status check_timestamps(std::int64_t earliest, std::int64_t latest, const LogOptions& options,
                        WallTime now) {
  const auto from_now = [&](Duration span) { return (now + span).time_since_epoch().count(); };
  const auto refusal = [&](std::int64_t timestamp, std::string_view side, Duration limit) {
    return fail(ErrorCode::invalid_timestamp,
                "timestamp {0} is more than message.timestamp.{1}.max.ms={2} {1} the broker's "
                "time, {3}",
                timestamp, side, limit.count(), from_now(0ms));
  };
  if (options.timestamp_after && latest > from_now(*options.timestamp_after)) {
    return refusal(latest, "after", *options.timestamp_after);
  }
  if (options.timestamp_before && earliest < from_now(-*options.timestamp_before)) {
    return refusal(earliest, "before", *options.timestamp_before);
  }
  return {};
}

/// The greatest timestamp of the records, if they are sound.
Result<std::int64_t> check_produced_records(const BatchView& batch, const LogOptions& options,
                                            WallTime now) {
  struct {
    Offset next = 0;
    bool consecutive = true;
    bool keyless = false;
    std::int64_t latest = no_timestamp;
    std::int64_t earliest = INT64_MAX;
  } seen{batch.base_offset()};
  REGENT_TRY(for_each_record(batch, [&seen](const Record& record) {
    if (record.offset != seen.next++) seen.consecutive = false;
    if (!record.key) seen.keyless = true;
    seen.latest = std::max(seen.latest, record.timestamp);
    if (record.timestamp != no_timestamp) seen.earliest = std::min(seen.earliest, record.timestamp);
  }));
  if (!options.log_append_time) {
    REGENT_TRY(check_timestamps(seen.earliest, seen.latest, options, now));
  }
  if (options.needs_keys && seen.keyless) {
    return fail(ErrorCode::invalid_record, "the topic is compacted, so every record needs a key");
  }
  if (seen.consecutive) return seen.latest;
  return fail(ErrorCode::invalid_record, "the batch's records are not numbered consecutively");
}

}  // namespace

Result<BatchView> accept_produced_batch(std::span<char> bytes, const LogOptions& options,
                                        WallTime now) {
  REGENT_ASSIGN(batch, frame_produced({bytes.data(), bytes.size()}, options.max_batch_bytes));
  REGENT_TRY(check_produced_header(batch));
  REGENT_ASSIGN(latest, check_produced_records(batch, options, now));
  if (options.log_append_time) {
    latest = now.time_since_epoch().count();
    store_big_endian(
        &bytes[batch_layout::attributes],
        static_cast<std::int16_t>(batch.attributes() | batch_layout::log_append_time_bit));
  }
  if (options.log_append_time || latest != batch.max_timestamp()) {
    store_big_endian(&bytes[batch_layout::max_timestamp], latest);
    seal_batch(bytes);
  }
  return batch;
}

}  // namespace regent
