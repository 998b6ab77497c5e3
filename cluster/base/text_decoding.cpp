#include "cluster/base/text_decoding.h"

#include <utf8.h>

namespace regent {

Result<std::string> decode_saved_text(ByteView bytes) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    const Error damaged{ErrorCode::invalid_input, "is UTF-16 text that is damaged or cut short"};
    if (bytes.size() % 2 != 0) return damaged;
    const bool big_endian = bytes.front() == '\xfe';
    std::u16string units;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
      const auto unit = load_big_endian<std::uint16_t>(&bytes[at]);
      units += static_cast<char16_t>(big_endian ? unit : __builtin_bswap16(unit));
    }
    try {
      bytes = converted = utf8::utf16to8(units);
    } catch (const utf8::exception&) {
      return damaged;
    }
  }
  if (bytes.starts_with("\ufeff")) bytes.remove_prefix(3);
  if (bytes.find('\0') != ByteView::npos) {
    return Error{ErrorCode::invalid_input, "is not plain text: unpack it, or save it as UTF-8"};
  }
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t end = 0; (end = bytes.find('\r')) != ByteView::npos;) {
    text += bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    // "\r\r\n" is one line end that was converted twice.
    if (!bytes.starts_with('\n') && !bytes.starts_with("\r\n")) text += '\n';
  }
  text += bytes;
  return text;
}

}  // namespace regent
