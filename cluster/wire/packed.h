#pragma once

// The encoding that brokers use among themselves, for any type declared with REGENT_FIELDS.
// Integers are zigzag varints. A struct carries its length, so versions may differ by trailing
// fields: missing ones keep their defaults and extra ones are skipped.

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent::wire {

class Packer {
 public:
  explicit Packer(Bytes& out) : out_(out) {}

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void put(T value) {
    const auto number = static_cast<std::int64_t>(value);
    auto rest = static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
    for (; rest >= 0x80; rest >>= 7) out_ += static_cast<char>(rest | 0x80);
    out_ += static_cast<char>(rest);
  }
  void put(double value) { append_big_endian(out_, std::bit_cast<std::uint64_t>(value)); }
  void put(Duration value) { put(value.count()); }
  void put(WallTime value) { put(value.time_since_epoch()); }
  void put(const UuidBits& value) {
    append_big_endian(out_, value.high);
    append_big_endian(out_, value.low);
  }
  void put(const std::string& value) {
    put(value.size());
    out_ += value;
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class T>
  void put(const std::map<std::string, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) {
      put(key);
      put(value);
    }
  }
  template <class... Alternatives>
  void put(const std::variant<Alternatives...>& value) {
    put(value.index());
    std::visit([this](const auto& alternative) { this->put(alternative); }, value);
  }
  template <HasFields T>
  void put(const T& value) {
    append_big_endian<std::uint32_t>(out_, 0);
    const std::size_t start = out_.size();
    value.visit_fields([this](const auto&... fields) { (this->put(fields), ...); });
    store_big_endian(&out_[start - sizeof(std::uint32_t)],
                     static_cast<std::uint32_t>(out_.size() - start));
  }

 private:
  Bytes& out_;
};

/// Stops at the first problem, after which ok() is false. Never allocates ahead of the bytes.
class Unpacker {
 public:
  explicit Unpacker(ByteView in) : in_(in) {}
  bool ok() const { return ok_; }

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void get(T& value) {
    std::uint64_t bits = 0;
    for (int shift = 0; ok_; shift += 7) {
      const ByteView byte = take(1);
      if (byte.empty() || shift > 63) return fail();
      bits |= static_cast<std::uint64_t>(byte[0] & 0x7f) << shift;
      if ((byte[0] & 0x80) == 0) break;
    }
    // Accept a newer version's enum values, but not huge ones: name_of() loops up to the value.
    if (NamedEnum<T> && (bits > 2 * greatest_enum_value || bits % 2 == 1)) return fail();
    value = static_cast<T>(static_cast<std::int64_t>(bits >> 1 ^ (~(bits & 1) + 1)));
  }
  void get(double& value) { value = std::bit_cast<double>(fixed<std::uint64_t>()); }
  void get(Duration& value) { value = Duration{read<std::int64_t>()}; }
  void get(WallTime& value) { value = WallTime{read<Duration>()}; }
  void get(UuidBits& value) {
    value.high = fixed<std::uint64_t>();
    value.low = fixed<std::uint64_t>();
  }
  void get(std::string& value) { value = take(read<std::size_t>()); }
  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (read<bool>()) value = read<T>();
  }
  template <class T>
  void get(std::vector<T>& values) {
    values.clear();
    for (auto count = read<std::size_t>(); count > 0 && ok_; --count) get(values.emplace_back());
  }
  template <class T>
  void get(std::map<std::string, T>& values) {
    values.clear();
    for (auto count = read<std::size_t>(); count > 0 && ok_; --count) {
      get(values[read<std::string>()]);
    }
  }
  template <class... Alternatives>
  void get(std::variant<Alternatives...>& value) {
    const auto wanted = read<std::size_t>();
    if (wanted >= sizeof...(Alternatives)) return fail();
    std::size_t index = 0;
    ((index++ == wanted ? get(value.template emplace<Alternatives>()) : void()), ...);
  }
  template <HasFields T>
  void get(T& value) {
    Unpacker body(take(fixed<std::uint32_t>()));
    value.visit_fields(
        [&](auto&... fields) { ((body.in_.empty() ? void() : body.get(fields)), ...); });
    if (!body.ok_) fail();
  }

 private:
  static constexpr std::uint64_t greatest_enum_value = 1000;

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }
  template <class T>
  T fixed() {
    const ByteView bytes = take(sizeof(T));
    return bytes.size() == sizeof(T) ? load_big_endian<T>(bytes.data()) : 0;
  }
  ByteView take(std::size_t size) {
    if (size > in_.size()) fail();
    const ByteView taken = in_.substr(0, size);
    in_.remove_prefix(taken.size());
    return taken;
  }
  void fail() {
    ok_ = false;
    in_ = {};
  }

  ByteView in_;
  bool ok_ = true;
};

template <class T>
Bytes packed(const T& value) {
  Bytes bytes;
  Packer(bytes).put(value);
  return bytes;
}

/// After a failure, `value` holds what could be read.
template <class T>
bool unpack(ByteView bytes, T& value) {
  Unpacker unpacker(bytes);
  unpacker.get(value);
  return unpacker.ok();
}

template <class T>
std::optional<T> unpacked(ByteView bytes) {
  std::optional<T> value(std::in_place);
  if (!unpack(bytes, *value)) value.reset();
  return value;
}

}  // namespace regent::wire
