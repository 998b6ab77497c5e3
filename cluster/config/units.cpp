#include "cluster/config/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// Far beyond any wait, and far from overflowing a clock that counts nanoseconds.
constexpr Duration longest_parsed_duration = std::chrono::days(36'500);

struct Quantity {
  double number = 0;
  std::string unit;  ///< In lower case; may be empty.
};

/// Removes a number such as "1.5", and the letters after it, from the front of `text`.
std::optional<Quantity> take_quantity(std::string_view& text) {
  const std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  Quantity quantity;
  const char* end = digits.data() + digits.size();
  const auto [stopped, error] = std::from_chars(digits.data(), end, quantity.number);
  if (error != std::errc{} || stopped != end) return std::nullopt;
  text = trim(text.substr(digits.size()));
  const std::size_t letters = std::min(text.find_first_of("0123456789. "), text.size());
  quantity.unit = lower_case(text.substr(0, letters));
  text = trim(text.substr(letters));
  return quantity;
}

std::optional<double> in_base_units(const std::map<std::string_view, double>& units,
                                    const std::optional<Quantity>& quantity) {
  const auto unit = quantity ? units.find(quantity->unit) : units.end();
  return unit == units.end() ? std::nullopt : std::optional(quantity->number * unit->second);
}

Result<std::int64_t> duration_counted_in(Duration unit, std::string_view text) {
  // As a retention, 6M is more likely to mean months, and minutes would delete the records.
  if (text.ends_with('M') && text.find_first_not_of("0123456789. ") == text.size() - 1) {
    return fail(ErrorCode::invalid_config,
                "'{}' could be minutes or months; write min, or d for days", printable(text));
  }
  REGENT_ASSIGN(duration, parse_duration(text));
  if (duration % unit == 0ms) return std::int64_t{duration / unit};
  return fail(ErrorCode::invalid_config, "'{}' is not a whole number of that key's unit",
              printable(text));
}

/// None for a key that is no duration, size or rate. Kafka names such keys after their units.
std::optional<Result<std::int64_t>> quantity_for(std::string_view key, std::string_view text) {
  if (key.ends_with(".bytes.per.second") || key.ends_with(".throttled.rate") ||
      key.ends_with("_byte_rate")) {
    return parse_bytes(text.substr(0, text.size() - (text.ends_with("/s") ? 2 : 0)));
  }
  if (key.find(".bytes") != std::string_view::npos || key.ends_with(".buffer.size")) {
    return parse_bytes(text);
  }
  const std::pair<std::string_view, Duration> units[] = {
      {".ms", 1ms}, {".seconds", 1s}, {".minutes", 1min}, {".hours", 1h}};
  for (const auto& [suffix, unit] : units) {
    if (key.ends_with(suffix)) return duration_counted_in(unit, text);
  }
  return std::nullopt;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text, bool bare_milliseconds) {
  static const std::map<std::string_view, double> units = {
      {"ms", 1},          {"s", 1e3},         {"sec", 1e3},      {"second", 1e3},
      {"seconds", 1e3},   {"m", 60e3},        {"min", 60e3},     {"minute", 60e3},
      {"minutes", 60e3},  {"h", 3600e3},      {"hour", 3600e3},  {"hours", 3600e3},
      {"d", 86400e3},     {"day", 86400e3},   {"days", 86400e3}, {"w", 604800e3},
      {"week", 604800e3}, {"weeks", 604800e3}};
  std::string_view rest = trim(text);
  double total = 0;
  if (const auto bare = parse_integer(rest); bare && *bare >= 0) {
    if (*bare != 0 && !bare_milliseconds) {
      return fail(ErrorCode::invalid_usage, "'{0}' needs a unit, as in {0}ms, {0}s, {0}m or {0}h",
                  *bare);
    }
    total = static_cast<double>(*bare);
  } else {
    do {
      const auto amount = in_base_units(units, take_quantity(rest));
      if (!amount) {
        return fail(ErrorCode::invalid_usage, "'{}' is not a duration such as 30s, 10m or 1h30m",
                    printable(text));
      }
      total += *amount;
    } while (!rest.empty());
  }
  if (total > static_cast<double>(longest_parsed_duration.count())) {
    return fail(ErrorCode::invalid_usage, "'{}' is longer than a hundred years", printable(text));
  }
  return Duration(std::llround(total));
}

Result<std::int64_t> parse_bytes(std::string_view text) {
  static const std::map<std::string_view, double> units = {
      {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},    {"tb", 1e12},
      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  std::string_view rest = trim(text);
  if (const auto bare = parse_integer(rest); bare && *bare >= 0) return *bare;
  const auto amount = in_base_units(units, take_quantity(rest));
  if (!amount || !rest.empty() || *amount >= 0x1p63) {
    return fail(ErrorCode::invalid_usage, "'{}' is not a size such as 1048576, 50MB or 1.5GiB",
                printable(text));
  }
  return static_cast<std::int64_t>(std::llround(*amount));
}

Result<std::string> in_keys_own_unit(std::string_view key, std::string_view value) {
  const std::string_view text = trim(value);
  const std::size_t unit = text.find_first_not_of("0123456789. ");
  const bool has_unit = unit != 0 && unit != std::string_view::npos;
  const auto quantity = has_unit ? quantity_for(key, text) : std::nullopt;
  if (!quantity) return std::string(value);
  if (*quantity) return std::to_string(**quantity);
  return fail(ErrorCode::invalid_config, "{}: {}", printable(key), quantity->error().message);
}

}  // namespace regent
