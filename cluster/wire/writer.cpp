#include "cluster/wire/writer.h"

namespace regent::wire {

void Writer::write_varint(std::uint32_t value) {
  for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<char>(value | 0x80));
  out_.push_back(static_cast<char>(value));
}

void Writer::write(const std::string& text) {
  const std::string_view kept = std::string_view(text).substr(0, string_limit);
  write_length<std::int16_t>(std::ssize(kept));
  out_ += kept;
}

void Writer::write(ByteView records) {
  write_length<std::int32_t>(std::ssize(records));
  if (gaps_ != nullptr) return gaps_->push_back(out_.size());
  out_ += records;
}

}  // namespace regent::wire
