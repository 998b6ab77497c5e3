#include "cli/records/times.h"

#include <re2/re2.h>

#include "cli/framework/units.h"
#include "cluster/base/text.h"

namespace regent {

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
