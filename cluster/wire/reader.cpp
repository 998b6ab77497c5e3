#include "cluster/wire/reader.h"

namespace regent::wire {

void Reader::skip_tags() {
  for (std::uint32_t left = read_varint(); left > 0 && problem_.empty(); --left) {
    read_varint();
    take(read_varint());
  }
}

void Reader::read(bool& value) {
  std::int8_t byte = 0;
  read(byte);
  value = byte != 0;
}

void Reader::read(std::string& text) {
  std::optional<std::string> nullable;
  read(nullable);
  if (!nullable) return refuse("a string that is required is null");
  text = std::move(*nullable);
}

void Reader::read(std::optional<std::string>& text) {
  text.reset();
  const std::optional<std::size_t> length = read_length(sizeof(std::int16_t));
  if (!length) return;
  if (*length > string_limit) return refuse("a string is longer than 32767 bytes");
  text = take(*length);
}

void Reader::read(ByteView& records) {
  records = take(read_length(sizeof(std::int32_t)).value_or(0));
}

ByteView Reader::take(std::size_t size) {
  if (size > rest_.size()) {
    refuse("it ends in the middle of a field");
    return {};
  }
  const ByteView taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::uint32_t Reader::read_varint() {
  std::uint32_t value = 0;
  for (int shift = 0;; shift += 7) {
    std::uint8_t byte = 0;
    read(byte);
    if (shift == 28 && byte > 0x0f) {
      refuse("a varint does not fit in 32 bits");
      return 0;
    }
    value |= std::uint32_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

std::optional<std::size_t> Reader::read_length(std::size_t classic_size) {
  std::int64_t length = 0;
  if (flexible_) {
    length = std::int64_t{read_varint()} - 1;
  } else if (classic_size == sizeof(std::int16_t)) {
    std::int16_t narrow = 0;
    read(narrow);
    length = narrow;
  } else {
    std::int32_t wide = 0;
    read(wide);
    length = wide;
  }
  if (length > std::ssize(rest_)) refuse("a length runs past its end");
  if (length < 0 || !problem_.empty()) return std::nullopt;
  return length;
}

bool Reader::spend_entries(std::size_t count) {
  if (!entries_left_) return true;
  if (count > *entries_left_) {
    refuse("its arrays hold more than 250000 entries");
    return false;
  }
  *entries_left_ -= count;
  return true;
}

bool Reader::spend_memory(std::size_t bytes) {
  if (bytes > memory_left_) {
    refuse("its arrays would take more than 128 MiB");
    return false;
  }
  memory_left_ -= bytes;
  return true;
}

void Reader::refuse(std::string_view problem) {
  if (problem_.empty()) problem_ = problem;
  rest_ = {};
}

}  // namespace regent::wire
