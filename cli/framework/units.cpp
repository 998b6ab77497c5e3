#include "cli/framework/units.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "cluster/base/text.h"
#include "cluster/config/files/listeners.h"

namespace regent {
namespace {

/// Far beyond any wait, and far from overflowing a clock that counts nanoseconds.
constexpr Duration longest_duration = std::chrono::days(36'500);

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

Result<Endpoint> parse_bootstrap_server(std::string_view text) {
  std::string_view address = text;
  if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) {
    if (lower_case(text).starts_with("http")) {
      return usage_error("'{}' is a URL: give it as --admin-url", printable(text));
    }
    address.remove_prefix(scheme + 3);
  }
  std::optional<Endpoint> server = parse_listen_address(address);
  if (!server) return usage_error("'{}' is not HOST:PORT, as in localhost:9092", printable(text));
  if (server->host.empty()) server->host = "localhost";
  return *server;
}

/// The items of a list that is separated by commas, blanks or both.
std::vector<std::string_view> list_items(std::string_view text) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(", \t\r\n"), text.size());
    if (length > 0) items.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return items;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text, bool bare_milliseconds) {
  static const std::map<std::string_view, double> units = {
      {"ms", 1},     {"s", 1e3},    {"sec", 1e3},  {"m", 60e3},
      {"min", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
  std::string_view rest = trim(text);
  double total = 0;
  if (const auto bare = parse_integer(rest); bare && *bare >= 0) {
    if (*bare != 0 && !bare_milliseconds) {
      return usage_error("'{0}' needs a unit, as in {0}ms, {0}s, {0}m or {0}h", *bare);
    }
    total = static_cast<double>(*bare);
  } else {
    do {
      const auto amount = in_base_units(units, take_quantity(rest));
      if (!amount) {
        return usage_error("'{}' is not a duration such as 30s, 10m or 1h30m", printable(text));
      }
      total += *amount;
    } while (!rest.empty());
  }
  if (total > static_cast<double>(longest_duration.count())) {
    return usage_error("'{}' is longer than a hundred years", printable(text));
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
    return usage_error("'{}' is not a size such as 1048576, 50MB or 1.5GiB", printable(text));
  }
  return static_cast<std::int64_t>(std::llround(*amount));
}

Result<std::int64_t> parse_rate(std::string_view text) {
  std::string_view size = trim(text);
  if (size == "-1") return std::int64_t{-1};
  if (size.ends_with("/s")) size.remove_suffix(2);
  Result<std::int64_t> bytes = parse_bytes(size);
  if (bytes && *bytes > 0) return bytes;
  return usage_error(
      "'{}' is not a rate above zero, such as 1048576, 50MB/s or 10MiB/s (-1 is no limit)",
      printable(text));
}

Result<BrokerId> parse_broker_id(std::string_view text) {
  const auto number = parse_integer(trim(text));
  if (!number || *number < 0 || *number > std::numeric_limits<std::int32_t>::max()) {
    return usage_error("'{}' is not a broker id, which is a number such as 1", printable(text));
  }
  return static_cast<BrokerId>(*number);
}

Result<BrokerList> parse_broker_ids(std::string_view text) {
  BrokerList brokers;
  for (const std::string_view item : list_items(text)) {
    REGENT_ASSIGN(broker, parse_broker_id(item));
    if (contains(brokers, broker)) return usage_error("broker {} is listed twice", broker);
    brokers.push_back(broker);
  }
  if (brokers.empty()) return usage_error("list some broker ids, as in 1,2,3");
  return brokers;
}

Result<std::vector<Endpoint>> parse_bootstrap_servers(std::string_view text) {
  std::vector<Endpoint> servers;
  for (const std::string_view item : list_items(text)) {
    REGENT_ASSIGN(server, parse_bootstrap_server(item));
    servers.push_back(std::move(server));
  }
  if (servers.empty()) return usage_error("list some brokers as HOST:PORT");
  return servers;
}

Result<std::vector<PartitionIndex>> parse_partition_numbers(std::string_view flag,
                                                            std::string_view text) {
  std::vector<PartitionIndex> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const auto number = parse_integer(trim(piece));
    if (!number || *number < 0 || *number > std::numeric_limits<PartitionIndex>::max()) {
      return usage_error("{}: '{}' is not a partition number", flag, printable(piece));
    }
    numbers.push_back(static_cast<PartitionIndex>(*number));
  }
  if (numbers.empty()) return usage_error("{}: no partition is listed", flag);
  return numbers;
}

std::optional<WallTime> parse_date_time(std::string_view text) {
  static const re2::RE2 form(
      R"((\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?(?:Z|([+-])([01]\d)(?::?([0-5]\d))?)?)");
  std::string date, time, fraction, sign, hours, minutes;
  if (!re2::RE2::FullMatch(std::string(trim(text)), form, &date, &time, &fraction, &sign, &hours,
                           &minutes)) {
    return std::nullopt;
  }
  const std::optional<WallTime> local = parse_wall_time(date + "T" + time + fraction + "Z");
  // A day that its month does not have would roll over into the next.
  if (!local || !to_string(*local).starts_with(date)) return std::nullopt;
  const Duration ahead = std::chrono::hours(parse_integer(hours).value_or(0)) +
                         std::chrono::minutes(parse_integer(minutes).value_or(0));
  return sign == "-" ? *local + ahead : *local - ahead;
}

std::optional<Duration> parse_period(std::string_view text) {
  static const re2::RE2 iso(R"(p(\d+d)?(?:t(\d+h)?(\d+m)?([\d.]+s)?)?)");
  std::string days, hours, minutes, seconds;
  const bool is_iso =
      re2::RE2::FullMatch(lower_case(trim(text)), iso, &days, &hours, &minutes, &seconds);
  const Result<Duration> period =
      parse_duration(is_iso ? days + hours + minutes + seconds : std::string(text));
  return period ? std::optional(*period) : std::nullopt;
}

}  // namespace regent
