#pragma once

// A lenient parser for hand-edited JSON. No library keeps positions and reports its repairs.

#include <vector>

#include "admin/input/scanner.h"

namespace regent {

/// A `word` had no quotes: a number, a literal such as null, or a bare name.
enum class LooseKind : std::uint8_t { object, array, string, word };

class LooseJson;

/// A view of one value, valid for as long as its LooseJson is.
class LooseValue {
 public:
  LooseKind kind() const;
  TextOffset at() const;
  bool is_scalar() const { return kind() == LooseKind::string || kind() == LooseKind::word; }
  bool is_null() const;
  /// The text of a scalar value.
  std::string_view text() const;
  /// An array's elements, or an object's keys and values by turns.
  std::vector<LooseValue> children() const;
  /// For "expected ..., not ...": "a list", "an object", or the scalar as it was written.
  std::string description() const;

 private:
  friend class LooseJson;
  LooseValue(const LooseJson& json, std::uint32_t index) : json_(&json), index_(index) {}

  const LooseJson* json_;
  std::uint32_t index_;
};

/// Holds the values of one file, flat, so that a large plan costs few allocations.
class LooseJson {
 public:
  LooseJson() = default;
  LooseJson(const LooseJson&) = delete;
  LooseJson& operator=(const LooseJson&) = delete;

  /// Reads the value that starts at the scanner, and leaves the scanner just after it.
  Result<LooseValue> parse(Scanner& scanner);

  static constexpr int max_depth = 64;
  /// Room for a million partitions twice over, as `--generate` prints them, in under 1 GiB.
  static constexpr std::size_t max_values = 32'000'000;

 private:
  friend class LooseValue;
  struct Node {
    LooseKind kind;
    TextOffset at;
    std::uint32_t after;  ///< The index of the first node that is not inside this one.
    std::uint32_t text_start;
    std::uint32_t text_size;
  };

  Status parse_value(Scanner& scanner, int depth);
  Status parse_scalar(Scanner& scanner, std::string_view expected);
  Status parse_container(Scanner& scanner, int depth);
  Status parse_member(Scanner& scanner, int depth);

  std::vector<Node> nodes_;
  std::string texts_;
};

}  // namespace regent
