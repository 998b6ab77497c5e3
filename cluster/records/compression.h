#pragma once

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"

namespace regent {

/// In the order of Kafka's numbers.
REGENT_ENUM(Codec, none, gzip, snappy, lz4, zstd)

/// Far above what clients put in a batch, yet a fraction of a second's work for the slowest codec.
inline constexpr std::size_t max_decompressed_bytes = 64 * mebibyte;

Bytes compress(Codec codec, ByteView plain);

/// Takes snappy both raw (librdkafka) and in xerial's frames (Java). Errors: corrupt, and
/// record_too_large if the result would be longer than `limit`.
Result<Bytes> decompress(Codec codec, ByteView packed, std::size_t limit = max_decompressed_bytes);

/// All that decompress() has produced on this thread, whether it then succeeded or not.
std::int64_t bytes_decompressed_so_far();

}  // namespace regent
