#pragma once

#include <utility>

#include "cluster/wire/schema.h"

namespace regent::wire {

/// Reads values from untrusted bytes in the layout of one version (see schema.h). The first problem
/// sticks: every later read gives zero or nothing, so callers check once, at the end.
class Reader {
 public:
  /// One byte on the wire can become a struct of a hundred, so a frame's arrays may take only this
  /// much memory. It is enough to describe a million partitions.
  static constexpr std::size_t array_memory_limit = 128 * mebibyte;
  /// The most entries in all of a request's arrays. Each costs the broker's loop a lookup.
  static constexpr std::size_t request_entry_limit = 250'000;

  Reader(ByteView bytes, Version version, bool flexible)
      : rest_(bytes), version_(version), flexible_(flexible) {}

  void operator()(auto&... fields) { (read(fields), ...); }
  void since(Version first, auto&... fields) {
    if (version_ >= first) (read(fields), ...);
  }
  void between(Version first, Version last, auto&... fields) {
    if (version_ <= last) since(first, fields...);
  }
  /// Before version `first`, empty means none.
  template <class T>
  void nullable_since(Version first, std::optional<T>& field) {
    read(field);
    if (version_ < first && field && field->empty()) field.reset();
  }

  /// Applies request_entry_limit, and counts a topic's name once for each of its partitions, since
  /// handlers pair them up.
  void limit_as_request() { entries_left_ = request_entry_limit; }

  /// Passes over the tag section that ends a flexible header.
  void skip_tags();

  ByteView rest() const { return rest_; }
  /// Empty while all is well.
  std::string_view problem() const { return problem_; }

 private:
  template <std::integral T>
  void read(T& value) {
    const ByteView bytes = take(sizeof(T));
    value = bytes.empty() ? T{} : load_big_endian<T>(bytes.data());
  }
  void read(bool& value);
  void read(double& value) {
    std::uint64_t bits = 0;
    read(bits);
    value = std::bit_cast<double>(bits);
  }
  void read(TopicId& id) { (*this)(id.high, id.low); }
  void read(std::string& text);
  void read(std::optional<std::string>& text);
  void read(ByteView& records);

  template <NumericId Id>
  void read(Id& id) {
    std::underlying_type_t<Id> number = 0;
    read(number);
    id = Id{number};
  }

  template <NumericId Id>
  void read(std::optional<Id>& id) {
    read(id.emplace());
    if (raw(*id) == -1) id.reset();
  }

  template <class T>
  void read(std::optional<std::vector<T>>& elements) {
    elements.reset();
    const std::optional<std::size_t> count = read_length(sizeof(std::int32_t));
    if (!count || !spend_entries(*count) || !spend_memory(*count * sizeof(T))) return;
    elements.emplace();
    while (elements->size() < *count && problem_.empty()) read(elements->emplace_back());
  }

  template <class T>
  void read(std::vector<T>& elements) {
    std::optional<std::vector<T>> nullable;
    read(nullable);
    if (!nullable) return refuse("an array that is required is null");
    elements = std::move(*nullable);
  }

  template <class T>
    requires requires(T& value, Reader& io) { T::fields(value, io); }
  void read(T& value) {
    T::fields(value, *this);
    if constexpr (requires { value.name.size() * value.partitions.size(); }) {
      if (entries_left_) spend_memory(value.name.size() * value.partitions.size());
    }
    if (!flexible_) return;
    for (std::uint32_t left = read_varint(); left > 0 && problem_.empty(); --left) {
      const std::uint32_t found = read_varint();
      const ByteView body = take(read_varint());
      auto match = [&](std::uint32_t tag, Version first, auto& field) {
        if (tag == found && version_ >= first) read_tagged(body, field);
      };
      if constexpr (requires { T::tags(value, match); }) T::tags(value, match);
    }
  }

  template <class T>
  void read_tagged(ByteView body, T& field) {
    const ByteView after = std::exchange(rest_, body);
    if constexpr (requires { field.has_value(); }) {
      field = typename T::value_type{};  // clang cannot emplace a nested struct with defaults.
      read(*field);
    } else {
      read(field);
    }
    if (problem_.empty()) rest_ = after;
  }

  ByteView take(std::size_t size);
  std::uint32_t read_varint();
  /// None for null. Never more than the bytes that are left.
  std::optional<std::size_t> read_length(std::size_t classic_size);
  bool spend_entries(std::size_t count);
  bool spend_memory(std::size_t bytes);
  void refuse(std::string_view problem);

  ByteView rest_;
  Version version_;
  bool flexible_;
  std::size_t memory_left_ = array_memory_limit;
  std::optional<std::size_t> entries_left_;  ///< Only for a request.
  std::string_view problem_;
};

}  // namespace regent::wire
