#include "cluster/records/record_batch.h"

#include <algorithm>
#include <limits>

namespace regent {
namespace {

/// Bounds memory: a record header can take only two bytes in a batch, but forty once parsed.
constexpr std::size_t most_record_headers = 100'000;

/// Reads the fields of records. After any overrun it is failed, and yields only zeros.
class RecordCursor {
 public:
  explicit RecordCursor(ByteView bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool failed() const { return failed_; }
  bool at_end() const { return at_ == end_; }

  std::int64_t varlong() { return zigzag(64); }
  std::int32_t varint() { return static_cast<std::int32_t>(zigzag(32)); }

  ByteView take(std::int64_t count) {
    if (count < 0 || count > end_ - at_) return give_up(), ByteView();
    at_ += count;
    return {at_ - count, at_};
  }

  std::optional<ByteView> nullable() {
    const std::int32_t size = varint();
    return size == -1 ? std::nullopt : std::optional(take(size));
  }

 private:
  std::int64_t zigzag(int width) {
    std::uint64_t bits = 0;
    for (int shift = 0; shift < width && at_ != end_; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*at_++);
      if (width - shift < 7 && byte >> (width - shift) != 0) break;
      bits |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    }
    return give_up(), 0;
  }

  void give_up() {
    failed_ = true;
    at_ = end_;
  }

  const char* at_;
  const char* end_;
  bool failed_ = false;
};

bool parse_record(const BatchView& batch, ByteView bytes, Record& record) {
  RecordCursor cursor(bytes);
  cursor.take(1);  // Attributes, of which none is defined.
  if (__builtin_add_overflow(batch.base_timestamp(), cursor.varlong(), &record.timestamp) ||
      __builtin_add_overflow(batch.base_offset(), cursor.varint(), &record.offset)) {
    return false;
  }
  if (batch.has_log_append_time()) record.timestamp = batch.max_timestamp();
  record.key = cursor.nullable();
  record.value = cursor.nullable();
  record.headers.clear();
  const std::int32_t headers = cursor.varint();
  for (std::int32_t index = 0; index < headers && !cursor.failed(); ++index) {
    const ByteView key = cursor.take(cursor.varint());
    record.headers.push_back({key, cursor.nullable()});
    if (record.headers.size() > most_record_headers) return false;
  }
  return headers >= 0 && !cursor.failed() && cursor.at_end();
}

void append_zigzag(Bytes& out, std::int64_t value) {
  auto bits = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
  for (; bits >= 0x80; bits >>= 7) out.push_back(static_cast<char>(bits | 0x80));
  out.push_back(static_cast<char>(bits));
}

void append_nullable(Bytes& out, std::optional<ByteView> bytes) {
  append_zigzag(out, bytes ? std::ssize(*bytes) : -1);
  if (bytes) out.append(*bytes);
}

}  // namespace

std::optional<BatchView> BatchView::of_header(ByteView bytes) {
  // Leaves room to add any delta.
  constexpr Offset greatest_base_offset = std::numeric_limits<Offset>::max() / 2;
  if (bytes.size() < batch_header_bytes || bytes[batch_layout::magic] != batch_magic) return {};
  const BatchView batch(bytes);
  if (batch.at<std::int32_t>(batch_layout::length) < 0 || batch.size() < batch_header_bytes ||
      batch.last_offset_delta() < 0 || batch.base_offset() > greatest_base_offset) {
    return {};
  }
  return batch;
}

std::optional<BatchView> BatchView::of(ByteView bytes) {
  const auto batch = of_header(bytes);
  return batch && batch->size() <= bytes.size() ? batch : std::nullopt;
}

bool BatchView::checksum_matches() const {
  return crc32c(bytes().substr(batch_layout::attributes)) == at<std::uint32_t>(batch_layout::crc);
}

std::optional<BatchView> take_batch(ByteView& bytes) {
  const auto batch = BatchView::of(bytes);
  if (batch) bytes.remove_prefix(batch->size());
  return batch;
}

Status for_each_record(const BatchView& batch, const std::function<void(const Record&)>& visit) {
  ByteView records = batch.bytes().substr(batch_header_bytes);
  Bytes decompressed;
  if (batch.codec() != Codec::none) {
    REGENT_ASSIGN(plain, decompress(batch.codec(), records));
    records = decompressed = std::move(plain);
  }
  RecordCursor cursor(records);
  Record record;
  for (std::int32_t index = 0; index < batch.record_count(); ++index) {
    if (!parse_record(batch, cursor.take(cursor.varint()), record)) {
      if (record.headers.size() > most_record_headers) {
        return fail(ErrorCode::invalid_record, "record {} of the batch has more than {} headers",
                    index + 1, most_record_headers);
      }
      return fail(ErrorCode::invalid_record, "record {} of the batch's {} is missing or malformed",
                  index + 1, batch.record_count());
    }
    visit(record);
  }
  if (cursor.at_end()) return {};
  return fail(ErrorCode::invalid_record, "the batch holds more than the {} records it declares",
              batch.record_count());
}

void stamp_batch(std::span<char> batch, Offset base_offset, LeaderEpoch epoch) {
  store_big_endian(&batch[batch_layout::base_offset], base_offset);
  store_big_endian(&batch[batch_layout::epoch], raw(epoch));
}

void seal_batch(std::span<char> batch) {
  const ByteView covered = ByteView(batch.data(), batch.size()).substr(batch_layout::attributes);
  store_big_endian(&batch[batch_layout::crc], crc32c(covered));
}

void frame_batch(std::span<char> batch) {
  store_big_endian(&batch[batch_layout::length],
                   static_cast<std::int32_t>(batch.size() - batch_layout::epoch));
  seal_batch(batch);
}

void restamp_producer(std::span<char> batch, ProducerStamp producer) {
  store_big_endian(&batch[batch_layout::producer_id], producer.id);
  store_big_endian(&batch[batch_layout::producer_epoch], producer.epoch);
  store_big_endian(&batch[batch_layout::base_sequence], producer.base_sequence);
  frame_batch(batch);
}

void append_record(Bytes& out, const Record& record, std::int64_t offset_delta,
                   std::int64_t timestamp_delta) {
  Bytes body(1, '\0');
  append_zigzag(body, timestamp_delta);
  append_zigzag(body, offset_delta);
  append_nullable(body, record.key);
  append_nullable(body, record.value);
  append_zigzag(body, std::ssize(record.headers));
  for (const RecordHeader& header : record.headers) {
    append_nullable(body, header.key);
    append_nullable(body, header.value);
  }
  append_nullable(out, body);
}

Bytes empty_batch(Offset base_offset, Offset end_offset, LeaderEpoch epoch,
                  ProducerStamp producer) {
  Bytes batch(batch_header_bytes, '\0');
  stamp_batch(batch, base_offset, epoch);
  store_big_endian(&batch[batch_layout::magic], batch_magic);
  store_big_endian(&batch[batch_layout::last_offset_delta],
                   static_cast<std::int32_t>(end_offset - base_offset - 1));
  store_big_endian(&batch[batch_layout::base_timestamp], no_timestamp);
  store_big_endian(&batch[batch_layout::max_timestamp], no_timestamp);
  restamp_producer(batch, producer);
  return batch;
}

BatchBuilder& BatchBuilder::add(const Record& record) {
  if (count_ == 0) base_timestamp_ = max_timestamp_ = record.timestamp;
  max_timestamp_ = std::max(max_timestamp_, record.timestamp);
  append_record(records_, record, count_++, record.timestamp - base_timestamp_);
  return *this;
}

BatchBuilder& BatchBuilder::add(ByteView value, std::int64_t timestamp) {
  return add(Record{.timestamp = timestamp, .value = value});
}

Bytes BatchBuilder::build() const {
  REGENT_CHECK(count_ > 0);
  Bytes batch = empty_batch(0, count_, LeaderEpoch{-1}, producer_) + compress(codec_, records_);
  store_big_endian(&batch[batch_layout::attributes], static_cast<std::int16_t>(codec_));
  store_big_endian(&batch[batch_layout::base_timestamp], base_timestamp_);
  store_big_endian(&batch[batch_layout::max_timestamp], max_timestamp_);
  store_big_endian(&batch[batch_layout::record_count], count_);
  frame_batch(batch);
  return batch;
}

}  // namespace regent
