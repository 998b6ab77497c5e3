#pragma once

// JSON written straight as text, for large documents: five times as fast as through a tree.

#include <fmt/format.h>

#include <algorithm>

#include "cluster/base/json.h"

namespace regent {

/// Appends exactly what dump_json(as_json(value)) gives.
template <class T>
void append_json(std::string& out, const T& value) {
  using json_detail::is_a;
  if constexpr (HasFields<T>) {
    std::string_view names = T::field_names;
    char separator = '{';
    const auto append_field = [&](const auto& field) {
      const std::string_view name = take_name(names);
      if (json_detail::is_omitted<T>(name, field)) return;
      out += std::exchange(separator, ',');
      out.append(1, '"').append(name).append("\":");
      append_json(out, field);
    };
    value.visit_fields([&](const auto&... fields) { (append_field(fields), ...); });
    out += '}';
  } else if constexpr (NamedEnum<T>) {
    out.append(1, '"').append(name_of(value)) += '"';
  } else if constexpr (NumericId<T>) {
    append_json(out, raw(value));
  } else if constexpr (std::same_as<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    const fmt::format_int digits(value);
    out.append(digits.data(), digits.size());
  } else if constexpr (std::derived_from<T, UuidBits> || std::same_as<T, WallTime>) {
    append_json(out, to_string(value));
  } else if constexpr (is_a<T, std::optional>) {
    value ? append_json(out, *value) : void(out += "null");
  } else if constexpr (is_a<T, std::vector>) {
    out += '[';
    for (const auto& element : value) {
      if (&element != &value.front()) out += ',';
      append_json(out, element);
    }
    out += ']';
  } else if constexpr (std::same_as<T, std::string>) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (!std::ranges::all_of(value, is_plain)) return void(out += dump_json(value));
    out.append(1, '"').append(value) += '"';
  } else {
    out += dump_json(as_json(value));
  }
}

template <class T>
std::string json_text(const T& value) {
  std::string text;
  append_json(text, value);
  return text;
}

}  // namespace regent
