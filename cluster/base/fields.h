#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

/// Declares a struct's fields once for the JSON codec (json.h) and the peer codec (wire/packed.h).
/// The names are JSON keys and the order is the peer layout: never rename or reorder, only append.
#define REGENT_FIELDS(...)                                      \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  void visit_fields(auto&& visit) { visit(__VA_ARGS__); }       \
  void visit_fields(auto&& visit) const { visit(__VA_ARGS__); }

/// Declares an enum whose values know their names. The same rule holds: only append.
#define REGENT_ENUM(Name, ...)     \
  enum class Name { __VA_ARGS__ }; \
  constexpr std::string_view enum_names(Name) { return #__VA_ARGS__; }

namespace regent {

template <class T>
concept HasFields = requires { T::field_names; };

template <class T>
concept NamedEnum = requires(T value) { enum_names(value); };

/// Removes and returns the first name of a list such as "id, rack, state".
constexpr std::string_view take_name(std::string_view& names) {
  const std::size_t comma = names.find(',');
  const std::string_view name = names.substr(0, comma);
  names.remove_prefix(comma == std::string_view::npos ? names.size() : comma + 1);
  while (names.starts_with(' ')) names.remove_prefix(1);
  return name;
}

/// Empty for a value that only a newer version knows.
template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  std::string_view names = enum_names(value);
  for (int skipped = 0; skipped < static_cast<int>(value); ++skipped) take_name(names);
  return take_name(names);
}

template <NamedEnum E>
constexpr std::optional<E> enum_named(std::string_view name) {
  std::string_view names = enum_names(E{});
  for (int index = 0; !names.empty(); ++index) {
    if (take_name(names) == name) return static_cast<E>(index);
  }
  return std::nullopt;
}

/// Builds a std::visit visitor from lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace regent
