#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

/// Appends values to a buffer in the layout of one version (see schema.h).
class Writer {
 public:
  Writer(Bytes& out, Version version, bool flexible)
      : out_(out), version_(version), flexible_(flexible) {}

  void operator()(const auto&... fields) { (write(fields), ...); }
  void since(Version first, const auto&... fields) {
    if (version_ >= first) (write(fields), ...);
  }
  void between(Version first, Version last, const auto&... fields) {
    if (version_ <= last) since(first, fields...);
  }
  /// Before version `first`, none travels as empty.
  template <class T>
  void nullable_since(Version first, const std::optional<T>& field) {
    if (field || version_ >= first) {
      write(field);
    } else {
      write(T{});
    }
  }

  void write_varint(std::uint32_t value);
  /// From now on record data is not copied; each such field adds its position to `gaps` instead.
  void leave_gaps(std::vector<std::size_t>& gaps) { gaps_ = &gaps; }

 private:
  template <std::integral T>
  void write(T value) {
    append_big_endian(out_, value);
  }
  void write(bool value) { out_.push_back(value ? 1 : 0); }
  void write(double value) { write(std::bit_cast<std::uint64_t>(value)); }
  void write(NumericId auto id) { write(raw(id)); }
  void write(const TopicId& id) { (*this)(id.high, id.low); }
  /// Text beyond string_limit is cut off.
  void write(const std::string& text);
  void write(ByteView records);

  template <class T>
  void write(const std::vector<T>& elements) {
    write_length<std::int32_t>(std::ssize(elements));
    for (const T& element : elements) write(element);
  }

  template <class T>
  void write(const std::optional<T>& value) {
    if (value) {
      write(*value);
    } else if constexpr (NumericId<T>) {
      write(T{-1});
    } else if constexpr (std::same_as<T, std::string>) {
      write_length<std::int16_t>(-1);
    } else {
      write_length<std::int32_t>(-1);
    }
  }

  template <class T>
    requires requires(const T& value, Writer& io) { T::fields(value, io); }
  void write(const T& value) {
    T::fields(value, *this);
    if (!flexible_) return;
    Bytes tagged;
    std::uint32_t count = 0;
    auto add = [&](std::uint32_t tag, Version first, const auto& field) {
      if (version_ >= first && write_tagged(tagged, tag, field)) ++count;
    };
    if constexpr (requires { T::tags(value, add); }) T::tags(value, add);
    write_varint(count);
    out_ += tagged;
  }

  /// False when the field holds nothing, and so is left out.
  template <class T>
  bool write_tagged(Bytes& tagged, std::uint32_t tag, const T& field) const {
    if constexpr (requires { field.has_value(); }) {
      if (!field.has_value()) return false;
    } else {
      if (field.empty()) return false;
    }
    Bytes body;
    Writer(body, version_, true).write(field);
    Writer prefix(tagged, version_, true);
    prefix.write_varint(tag);
    prefix.write_varint(static_cast<std::uint32_t>(body.size()));
    tagged += body;
    return true;
  }

  /// -1 means null.
  template <class Classic>
  void write_length(std::int64_t length) {
    if (flexible_) {
      write_varint(static_cast<std::uint32_t>(length + 1));
    } else {
      write(static_cast<Classic>(length));
    }
  }

  Bytes& out_;
  Version version_;
  bool flexible_;
  std::vector<std::size_t>* gaps_ = nullptr;
};

}  // namespace regent::wire
