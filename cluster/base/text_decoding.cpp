#include "cluster/base/text_decoding.h"

#include <array>

namespace regent {
namespace {

struct WideEncoding {
  std::size_t unit_bytes;
  bool big_endian;
};

char32_t code_unit(ByteView bytes, std::size_t at, WideEncoding encoding) {
  char32_t unit = 0;
  for (std::size_t index = 0; index < encoding.unit_bytes; ++index) {
    const std::size_t from = encoding.big_endian ? index : encoding.unit_bytes - 1 - index;
    unit = unit << 8 | static_cast<unsigned char>(bytes[at + from]);
  }
  return unit;
}

/// Known by its byte order mark, or else by its start being mostly ASCII padded with zeros.
std::optional<WideEncoding> wide_encoding_of(ByteView bytes) {
  constexpr std::size_t sample_units = 256;
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    const std::size_t units = std::min(bytes.size() / encoding.unit_bytes, sample_units);
    if (units > 0 && code_unit(bytes, 0, encoding) == 0xfeff) return encoding;
    std::size_t ascii = 0;
    for (std::size_t index = 0; index < units; ++index) {
      const char32_t unit = code_unit(bytes, index * encoding.unit_bytes, encoding);
      if (unit > 0 && unit < 0x80) ++ascii;
    }
    if (ascii * 2 > units) return encoding;
  }
  return std::nullopt;
}

Result<std::string> decode_wide(ByteView bytes, WideEncoding encoding) {
  const std::size_t step = encoding.unit_bytes;
  // A Unix tool that appends a newline adds a single byte.
  if (bytes.size() % step == 1 && bytes.ends_with('\n')) bytes.remove_suffix(1);
  const Error damaged =
      fail(ErrorCode::invalid_input, "is UTF-{} text that is damaged or cut short", step * 8);
  if (bytes.size() % step != 0) return damaged;
  std::string text;
  text.reserve(bytes.size() / step);
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    char32_t point = code_unit(bytes, at, encoding);
    if (point >= 0xd800 && point < 0xdc00 && at + step < bytes.size()) {
      at += step;
      const char32_t low = code_unit(bytes, at, encoding);
      if (low < 0xdc00 || low > 0xdfff) return damaged;
      point = 0x10000 + ((point - 0xd800) << 10) + (low - 0xdc00);
    }
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return damaged;
    append_utf8(text, point);
  }
  return text;
}

char32_t from_windows_1252(unsigned char byte) {
  static constexpr std::array<char16_t, 32> from_0x80 = {
      0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
      0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
      0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178};
  return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

/// Decides byte by byte, because a file that two editors have touched may hold both encodings.
std::string decode_narrow(ByteView bytes) {
  std::string text;
  text.reserve(bytes.size());
  const char* const data = bytes.data();
  const std::size_t size = bytes.size();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < size;) {
    const auto byte = static_cast<unsigned char>(data[at]);
    const std::size_t length = byte < 0x80 ? 1 : utf8_sequence_length(bytes.substr(at));
    if (length > 0 && byte != '\r') {
      at += length;
      continue;
    }
    text.append(data + copied, at - copied);
    if (byte == '\r') {
      // "\r\r\n" is one line end that was converted twice.
      if (bytes.substr(at).starts_with("\r\r\n")) ++at;
      if (bytes.substr(at).starts_with("\r\n")) ++at;
      text += '\n';
    } else {
      append_utf8(text, from_windows_1252(byte));
    }
    copied = ++at;
  }
  text.append(data + copied, size - copied);
  return text;
}

Status refuse_other_formats(ByteView bytes) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> formats = {{
      {"\x1f\x8b", "is compressed with gzip; unpack it first, or pipe it in from zcat"},
      {"PK\x03\x04", "is a zip archive or an Office document; save it as plain text"},
      {"{\\rtf", "is a rich text (RTF) document; save it as plain text"},
      {"%PDF-", "is a PDF document; save its text as plain text"},
  }};
  for (const auto& [start, problem] : formats) {
    if (bytes.starts_with(start)) return Error{ErrorCode::invalid_input, std::string(problem)};
  }
  return {};
}

}  // namespace

std::size_t utf8_sequence_length(ByteView bytes) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  const unsigned first = byte(0);
  const std::size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc2 || first > 0xf4 || bytes.size() < length) return 0;
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
  }
  const bool overlong = (first == 0xe0 && byte(1) < 0xa0) || (first == 0xf0 && byte(1) < 0x90);
  const bool unassignable = (first == 0xed && byte(1) > 0x9f) || (first == 0xf4 && byte(1) > 0x8f);
  return overlong || unassignable ? 0 : length;
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const int following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80U >> following | code_point >> (6 * following));
  for (int left = following - 1; left >= 0; --left) {
    text += static_cast<char>(0x80 | (code_point >> (6 * left) & 0x3f));
  }
}

Result<std::string> decode_saved_text(ByteView bytes) {
  REGENT_TRY(refuse_other_formats(bytes));
  std::string widened;
  if (const auto encoding = wide_encoding_of(bytes)) {
    REGENT_ASSIGN(decoded, decode_wide(bytes, *encoding));
    widened = std::move(decoded);
    bytes = widened;
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  // DOS tools end a file with Ctrl-Z, and some clipboards with a zero.
  if (bytes.ends_with('\x1a') || bytes.ends_with('\0')) bytes.remove_suffix(1);
  if (const std::size_t zero = bytes.find('\0'); zero != ByteView::npos) {
    return fail(ErrorCode::invalid_input, "is not a text file: byte {} is zero", zero + 1);
  }
  return decode_narrow(bytes);
}

}  // namespace regent
