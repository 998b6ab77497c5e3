#pragma once

// JSON for every type declared with REGENT_FIELDS. Slow to compile: include it from .cpp files.

#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// Keeps keys in the order they were added.
using Json = nlohmann::ordered_json;

/// Errors are invalid_input. Nesting deeper than 64 is refused.
/// `keep` sees each value as it is read, and may leave it out of the result.
Result<Json> parse_json(std::string_view text, const Json::parser_callback_t& keep = nullptr);
/// parse_json() for what a client sent. It also refuses an object of more than 1,000 keys, since
/// the time to read one grows with the square of their number.
Result<Json> parse_request_json(std::string_view text);
/// One line, or indented. Invalid UTF-8 is replaced, never thrown on.
std::string dump_json(const Json& json, int indent = -1);

namespace json_detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

Error expected(std::string_view what, const Json& found);
/// Prefixes the error with the key or index at which it arose.
Error inside(std::string_view step, const Error& error);
Result<std::int64_t> read_integer(const Json& json, std::int64_t least, std::int64_t most);

/// A struct may name fields in `omitted_if_unset`, so that they add nothing to what brokers store.
template <class T, class Field>
bool is_omitted([[maybe_unused]] std::string_view name, [[maybe_unused]] const Field& field) {
  if constexpr (requires { T::omitted_if_unset; }) {
    for (std::string_view names = T::omitted_if_unset; !names.empty();) {
      if (take_name(names) == name) return field == Field{};
    }
  }
  return false;
}

}  // namespace json_detail

/// Ids are numbers, enums their names, times RFC 3339, durations milliseconds, nullopt null.
template <class T>
Json as_json(const T& value) {
  using json_detail::is_a;
  if constexpr (HasFields<T>) {
    Json object = Json::object();
    std::string_view names = T::field_names;
    const auto put_field = [&](const auto& field) {
      const std::string_view name = take_name(names);
      if (!json_detail::is_omitted<T>(name, field)) object[std::string(name)] = as_json(field);
    };
    value.visit_fields([&](const auto&... fields) { (put_field(fields), ...); });
    return object;
  } else if constexpr (NamedEnum<T>) {
    return std::string(name_of(value));
  } else if constexpr (NumericId<T>) {
    return raw(value);
  } else if constexpr (std::derived_from<T, UuidBits> || std::same_as<T, WallTime>) {
    return to_string(value);
  } else if constexpr (std::same_as<T, Duration>) {
    return value.count();
  } else if constexpr (is_a<T, std::optional>) {
    return value ? as_json(*value) : Json();
  } else if constexpr (is_a<T, std::vector>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(as_json(element));
    return array;
  } else if constexpr (is_a<T, std::map>) {
    Json object = Json::object();
    for (const auto& [key, element] : value) object[key] = as_json(element);
    return object;
  } else {
    return value;
  }
}

template <class T>
Status read_json(const Json& json, T& value);

/// Reads `object[key]`, leaving `value` as it is when the key is absent.
template <class T>
Status read_json_key(const Json& object, std::string_view key, T& value) {
  const auto found = object.find(std::string(key));
  if (found == object.end()) return {};
  const Status read = read_json(*found, value);
  return read ? read : json_detail::inside(key, read.error());
}

namespace json_detail {

template <class T>
Status read_scalar(const Json& json, T& value) {
  if constexpr (std::same_as<T, bool>) {
    if (!json.is_boolean()) return expected("true or false", json);
    value = json.get<bool>();
  } else if constexpr (std::integral<T>) {
    REGENT_ASSIGN(number,
                  read_integer(json, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    value = static_cast<T>(number);
  } else if constexpr (std::floating_point<T>) {
    if (!json.is_number()) return expected("a number", json);
    value = json.get<T>();
  } else if constexpr (NumericId<T> || std::same_as<T, Duration>) {
    std::conditional_t<NumericId<T>, std::int32_t, std::int64_t> number = 0;
    REGENT_TRY(read_scalar(json, number));
    value = T{number};
  } else {
    if (!json.is_string()) return expected("a string", json);
    const auto& text = json.get_ref<const std::string&>();
    if constexpr (NamedEnum<T>) {
      const auto named = enum_named<T>(text);
      if (!named) return expected(fmt::format("one of {}", enum_names(value)), json);
      value = *named;
    } else if constexpr (std::derived_from<T, UuidBits>) {
      const auto bits = parse_uuid(text);
      if (!bits) return expected("a 22-character id", json);
      value = T{*bits};
    } else if constexpr (std::same_as<T, WallTime>) {
      const auto time = parse_wall_time(text);
      if (!time) return expected("a UTC time such as 2025-01-31T09:14:02Z", json);
      value = *time;
    } else {
      value = text;
    }
  }
  return {};
}

}  // namespace json_detail

/// The reverse of as_json. Absent keys keep their defaults and unknown keys are ignored, so that
/// versions can differ. Errors are invalid_input and name the path, as in "brokers[2].id: ...".
template <class T>
Status read_json(const Json& json, T& value) {
  using json_detail::is_a;
  if constexpr (HasFields<T>) {
    if (!json.is_object()) return json_detail::expected("an object", json);
    std::string_view names = T::field_names;
    Status status;
    value.visit_fields([&](auto&... fields) {
      (void)((status = read_json_key(json, take_name(names), fields)).ok() && ...);
    });
    return status;
  } else if constexpr (is_a<T, std::optional>) {
    value.reset();
    return json.is_null() ? Status() : read_json(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    if (!json.is_array()) return json_detail::expected("an array", json);
    value.clear();
    for (const Json& element : json) {
      const Status read = read_json(element, value.emplace_back());
      if (!read) return json_detail::inside(fmt::format("[{}]", value.size() - 1), read.error());
    }
    return {};
  } else if constexpr (is_a<T, std::map>) {
    if (!json.is_object()) return json_detail::expected("an object", json);
    value.clear();
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
      const Status read = read_json(entry.value(), value[entry.key()]);
      if (!read) return json_detail::inside(entry.key(), read.error());
    }
    return {};
  } else {
    return json_detail::read_scalar(json, value);
  }
}

template <class T>
Result<T> json_as(const Json& json) {
  T value{};
  REGENT_TRY(read_json(json, value));
  return value;
}

}  // namespace regent
