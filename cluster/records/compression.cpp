#include "cluster/records/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>

namespace regent {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;
/// The magic is followed by a version, a least compatible version, and length-prefixed blocks.
constexpr ByteView xerial_magic{"\x82SNAPPY\0", 8};
constexpr std::size_t xerial_header_bytes = 16;

thread_local std::int64_t decompressed_so_far = 0;

Error undecodable(Codec codec) {
  return fail(ErrorCode::corrupt, "the records are not valid {} data", name_of(codec));
}

Error expands_too_far(std::size_t limit) {
  return fail(ErrorCode::record_too_large, "the records decompress to more than {} bytes", limit);
}

/// What one call of a streaming decoder did.
struct DecodeStep {
  std::size_t consumed = 0;
  std::size_t produced = 0;
  bool frame_ended = false;
  bool failed = false;
};

/// Decodes one or more frames. The output grows only as real bytes fill it.
template <class Decoder>
Result<Bytes> decode_frames(Codec codec, ByteView packed, std::size_t limit, Decoder decode) {
  Bytes plain(std::min(limit + 1, 4 * packed.size() + 1024), '\0');
  std::size_t size = 0;
  while (true) {
    if (size == plain.size()) plain.resize(std::min(limit + 1, 2 * size));
    const DecodeStep step = decode(packed, std::span(plain).subspan(size));
    if (step.failed) return undecodable(codec);
    packed.remove_prefix(step.consumed);
    size += step.produced;
    decompressed_so_far += static_cast<std::int64_t>(step.produced);
    if (size > limit) return expands_too_far(limit);
    if (step.frame_ended && packed.empty()) break;
    if (step.consumed == 0 && step.produced == 0) return undecodable(codec);
  }
  plain.resize(size);
  return plain;
}

Result<Bytes> decode_gzip(ByteView packed, std::size_t limit) {
  z_stream stream{};
  REGENT_CHECK(inflateInit2(&stream, gzip_window_bits) == Z_OK);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  return decode_frames(Codec::gzip, packed, limit, [&](ByteView in, std::span<char> out) {
    stream.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream.avail_in = static_cast<uInt>(in.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream, Z_NO_FLUSH);
    const DecodeStep step{in.size() - stream.avail_in, out.size() - stream.avail_out,
                          result == Z_STREAM_END, result != Z_OK && result != Z_STREAM_END};
    if (step.frame_ended) inflateReset(&stream);
    return step;
  });
}

Result<Bytes> decode_lz4(ByteView packed, std::size_t limit) {
  LZ4F_dctx* context = nullptr;
  REGENT_CHECK(LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) == 0);
  const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> owner(
      context, LZ4F_freeDecompressionContext);
  return decode_frames(Codec::lz4, packed, limit, [&](ByteView in, std::span<char> out) {
    DecodeStep step{in.size(), out.size()};
    const std::size_t result =
        LZ4F_decompress(context, out.data(), &step.produced, in.data(), &step.consumed, nullptr);
    step.frame_ended = result == 0;
    step.failed = LZ4F_isError(result) != 0;
    return step;
  });
}

Result<Bytes> decode_zstd(ByteView packed, std::size_t limit) {
  // Reuse the context: creating one takes longer than decoding a small batch.
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  REGENT_CHECK(context != nullptr);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  return decode_frames(Codec::zstd, packed, limit, [&](ByteView in, std::span<char> out) {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context.get(), &output, &input);
    return DecodeStep{input.pos, output.pos, result == 0, ZSTD_isError(result) != 0};
  });
}

Status append_snappy_block(ByteView block, std::size_t limit, Bytes& plain) {
  // Snappy makes at most 64 bytes from 3, so reject a greater claimed size before allocating.
  constexpr std::size_t greatest_ratio = 22;
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
      size > greatest_ratio * block.size()) {
    return undecodable(Codec::snappy);
  }
  const std::size_t start = plain.size();
  if (size > limit - start) return expands_too_far(limit);
  plain.resize(start + size);
  decompressed_so_far += static_cast<std::int64_t>(size);
  if (snappy::RawUncompress(block.data(), block.size(), plain.data() + start)) return {};
  return undecodable(Codec::snappy);
}

Result<Bytes> decode_snappy(ByteView packed, std::size_t limit) {
  Bytes plain;
  if (packed.size() < xerial_header_bytes || !packed.starts_with(xerial_magic)) {
    REGENT_TRY(append_snappy_block(packed, limit, plain));
    return plain;
  }
  packed.remove_prefix(xerial_header_bytes);
  while (!packed.empty()) {
    if (packed.size() < sizeof(std::uint32_t)) return undecodable(Codec::snappy);
    const auto size = load_big_endian<std::uint32_t>(&packed.front());
    packed.remove_prefix(sizeof size);
    if (size > packed.size()) return undecodable(Codec::snappy);
    REGENT_TRY(append_snappy_block(packed.substr(0, size), limit, plain));
    packed.remove_prefix(size);
  }
  return plain;
}

Bytes encode_gzip(ByteView plain) {
  constexpr int default_memory_level = 8;
  z_stream stream{};
  REGENT_CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits,
                            default_memory_level, Z_DEFAULT_STRATEGY) == Z_OK);
  Bytes packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(plain.data());
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  REGENT_CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

Bytes encode_lz4(ByteView plain) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Java reads no other kind.
  Bytes packed(LZ4F_compressFrameBound(plain.size(), &preferences), '\0');
  const std::size_t size =
      LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), &preferences);
  REGENT_CHECK(LZ4F_isError(size) == 0);
  packed.resize(size);
  return packed;
}

Bytes encode_zstd(ByteView plain) {
  Bytes packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT);
  REGENT_CHECK(ZSTD_isError(size) == 0);
  packed.resize(size);
  return packed;
}

Bytes encode_snappy(ByteView plain) {
  Bytes packed;
  snappy::Compress(plain.data(), plain.size(), &packed);
  return packed;
}

}  // namespace

Bytes compress(Codec codec, ByteView plain) {
  switch (codec) {
    case Codec::gzip:
      return encode_gzip(plain);
    case Codec::snappy:
      return encode_snappy(plain);
    case Codec::lz4:
      return encode_lz4(plain);
    case Codec::zstd:
      return encode_zstd(plain);
    case Codec::none:
      break;
  }
  return Bytes(plain);
}

std::int64_t bytes_decompressed_so_far() { return decompressed_so_far; }

Result<Bytes> decompress(Codec codec, ByteView packed, std::size_t limit) {
  switch (codec) {
    case Codec::gzip:
      return decode_gzip(packed, limit);
    case Codec::snappy:
      return decode_snappy(packed, limit);
    case Codec::lz4:
      return decode_lz4(packed, limit);
    case Codec::zstd:
      return decode_zstd(packed, limit);
    case Codec::none:
      if (packed.size() > limit) return expands_too_far(limit);
      return Bytes(packed);
  }
  return fail(ErrorCode::corrupt, "compression codec {} is unknown", static_cast<int>(codec));
}

}  // namespace regent
