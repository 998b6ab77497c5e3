#pragma once

// Kafka's record batch, version 2: the unit that is produced, stored, replicated and fetched.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/records/compression.h"

namespace regent {

/// Where each field of the header lies.
namespace batch_layout {
inline constexpr std::size_t base_offset = 0;
inline constexpr std::size_t length = 8;  ///< Counts the bytes from `epoch` on.
inline constexpr std::size_t epoch = 12;
inline constexpr std::size_t magic = 16;
inline constexpr std::size_t crc = 17;  ///< Covers the bytes from `attributes` on.
inline constexpr std::size_t attributes = 21;
inline constexpr std::size_t last_offset_delta = 23;
inline constexpr std::size_t base_timestamp = 27;
inline constexpr std::size_t max_timestamp = 35;
inline constexpr std::size_t producer_id = 43;
inline constexpr std::size_t producer_epoch = 51;
inline constexpr std::size_t base_sequence = 53;
inline constexpr std::size_t record_count = 57;
inline constexpr std::size_t records = 61;

inline constexpr std::int16_t codec_bits = 0x07;
inline constexpr std::int16_t log_append_time_bit = 0x08;
inline constexpr std::int16_t transactional_bit = 0x10;
inline constexpr std::int16_t control_bit = 0x20;
inline constexpr std::int16_t delete_horizon_bit = 0x40;
}  // namespace batch_layout

inline constexpr std::size_t batch_header_bytes = batch_layout::records;
inline constexpr std::int8_t batch_magic = 2;
inline constexpr std::int64_t no_timestamp = -1;

/// Who wrote a batch, if the producer is idempotent.
struct ProducerStamp {
  std::int64_t id = -1;
  std::int16_t epoch = -1;
  std::int32_t base_sequence = -1;
};

/// A view of the batch at the start of a buffer. The buffer need hold only the header, except for
/// bytes(), checksum_matches() and reading the records.
class BatchView {
 public:
  /// None unless `bytes` start with a whole, plausible version 2 header.
  static std::optional<BatchView> of_header(ByteView bytes);
  /// Like of_header(), but none unless the whole batch is there. The checksum is not checked.
  static std::optional<BatchView> of(ByteView bytes);

  std::size_t size() const { return batch_layout::epoch + at<std::int32_t>(batch_layout::length); }
  ByteView bytes() const { return bytes_.substr(0, size()); }
  bool checksum_matches() const;

  Offset base_offset() const { return at<Offset>(batch_layout::base_offset); }
  std::int32_t last_offset_delta() const {
    return at<std::int32_t>(batch_layout::last_offset_delta);
  }
  /// One past its last record.
  Offset end_offset() const { return base_offset() + last_offset_delta() + 1; }
  LeaderEpoch epoch() const { return LeaderEpoch{at<std::int32_t>(batch_layout::epoch)}; }
  std::int32_t record_count() const { return at<std::int32_t>(batch_layout::record_count); }

  std::int16_t attributes() const { return at<std::int16_t>(batch_layout::attributes); }
  Codec codec() const { return static_cast<Codec>(attributes() & batch_layout::codec_bits); }
  bool has_log_append_time() const {
    return (attributes() & batch_layout::log_append_time_bit) != 0;
  }
  std::int64_t base_timestamp() const { return at<std::int64_t>(batch_layout::base_timestamp); }
  std::int64_t max_timestamp() const { return at<std::int64_t>(batch_layout::max_timestamp); }
  /// When the batch's tombstones may be removed; none until compaction has set that time.
  std::optional<WallTime> delete_horizon() const {
    if ((attributes() & batch_layout::delete_horizon_bit) == 0) return std::nullopt;
    return WallTime(Duration(base_timestamp()));
  }
  ProducerStamp producer() const {
    return {at<std::int64_t>(batch_layout::producer_id),
            at<std::int16_t>(batch_layout::producer_epoch),
            at<std::int32_t>(batch_layout::base_sequence)};
  }

 private:
  explicit BatchView(ByteView bytes) : bytes_(bytes) {}
  template <class T>
  T at(std::size_t position) const {
    return load_big_endian<T>(bytes_.data() + position);
  }

  ByteView bytes_;
};

/// Removes and returns the first batch of `bytes`; none if they do not start with a whole one.
std::optional<BatchView> take_batch(ByteView& bytes);

struct RecordHeader {
  ByteView key;
  std::optional<ByteView> value;
};

/// Owns nothing: when it is read from a batch, its views last only for the visit.
struct Record {
  Offset offset = 0;
  std::int64_t timestamp = 0;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  std::vector<RecordHeader> headers;
};

/// Decompresses the batch and visits its records in order. Errors: corrupt, invalid_record,
/// record_too_large.
Status for_each_record(const BatchView& batch, const std::function<void(const Record&)>& visit);

/// Sets the two fields that lie outside the checksum.
void stamp_batch(std::span<char> batch, Offset base_offset, LeaderEpoch epoch);
/// Sets the checksum to match the rest.
void seal_batch(std::span<char> batch);
/// Sets the length field, and then the checksum.
void frame_batch(std::span<char> batch);
/// Sets the producer fields, and then the length and checksum.
void restamp_producer(std::span<char> batch, ProducerStamp producer);

/// Encodes a record as it lies in a batch.
void append_record(Bytes& out, const Record& record, std::int64_t offset_delta,
                   std::int64_t timestamp_delta);
/// A batch that spans these offsets, yet holds no record.
Bytes empty_batch(Offset base_offset, Offset end_offset, LeaderEpoch epoch, ProducerStamp producer);

/// Makes a batch as a producer would.
class BatchBuilder {
 public:
  explicit BatchBuilder(Codec codec = Codec::none, ProducerStamp producer = {})
      : codec_(codec), producer_(producer) {}

  /// Records are numbered in the order they are added; `record.offset` is ignored.
  BatchBuilder& add(const Record& record);
  BatchBuilder& add(ByteView value, std::int64_t timestamp = 0);
  /// Needs at least one record.
  Bytes build() const;

 private:
  Codec codec_;
  ProducerStamp producer_;
  Bytes records_;
  std::int32_t count_ = 0;
  std::int64_t base_timestamp_ = 0;
  std::int64_t max_timestamp_ = 0;
};

}  // namespace regent
