#include "cli/framework/units.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "cluster/base/text.h"
#include "cluster/config/files/listeners.h"

namespace regent {
namespace {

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
  static const re2::RE2 form(R"((\d{4})-(\d\d?)-(\d\d?))"
                             R"((?:[T ](\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?)"
                             R"( ?(?:Z|UTC|([+-])([01]\d)(?::?([0-5]\d))?)?)?)");
  std::string year, month, day, hour, minute, second, fraction, sign, hours, minutes;
  if (!re2::RE2::FullMatch(std::string(trim(text)), form, &year, &month, &day, &hour, &minute,
                           &second, &fraction, &sign, &hours, &minutes)) {
    return std::nullopt;
  }
  const std::string written =
      fmt::format("{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}.", year, month, day, hour, minute, second);
  const std::optional<WallTime> local = parse_wall_time(written + fraction + "Z");
  // A day that its month does not have would roll over into the next.
  if (!local || !to_string(*local).starts_with(written)) return std::nullopt;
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
