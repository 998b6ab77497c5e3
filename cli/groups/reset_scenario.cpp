#include "cli/groups/reset_scenario.h"

#include "cli/framework/format.h"
#include "cli/records/times.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<ResetTarget> given_time_target(Context& context, const std::string& flag) {
  const std::string text = *context.args().text(flag);
  std::optional<WallTime> time;
  if (flag == "--to-datetime") {
    time = parse_date_time(text);
  } else if (const auto period = parse_period(text)) {
    time = wall_clock_now() - *period;
  }
  if (!time) {
    return fail(ErrorCode::invalid_input, "{}: '{}' is not {}", flag, printable(text),
                flag == "--to-datetime" ? "a time such as 2025-01-31T09:14:02.000+01:00"
                                        : "a duration such as PT1H30M or 1h30m");
  }
  if (!context.is_twin()) {
    context.note("Going to the first record from {} on ({} in this machine's time zone).",
                 to_string(*time), format_local_timestamp(*time));
  }
  return ResetTarget{ResetTarget::Kind::time, time->time_since_epoch().count()};
}

Result<ResetTarget> given_target(Context& context, const std::string& flag) {
  using Kind = ResetTarget::Kind;
  if (flag == "--to-earliest") return ResetTarget{Kind::earliest};
  if (flag == "--to-latest") return ResetTarget{Kind::latest};
  if (flag == "--to-current") return ResetTarget{Kind::current};
  if (flag == "--to-datetime" || flag == "--by-duration") return given_time_target(context, flag);
  const std::string text = *context.args().text(flag);
  const auto number = parse_integer(trim(text).substr(trim(text).starts_with('+') ? 1 : 0));
  if (number) return ResetTarget{flag == "--shift-by" ? Kind::shift : Kind::offset, *number};
  return fail(ErrorCode::invalid_input, "{}: '{}' is not a whole number", flag, printable(text));
}

}  // namespace

Result<ResetScenario> given_scenario(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(
      flag, args.exactly_one_of({"--to-earliest", "--to-latest", "--to-current", "--to-offset",
                                 "--shift-by", "--to-datetime", "--by-duration", "--from-file"}));
  REGENT_ASSIGN(topics, given_topics(args));
  // Kafka lets --all-topics win over --topic, and a file over both.
  if (!context.is_twin()) REGENT_TRY(args.at_most_one_of({"--topic", "--all-topics"}));
  if (context.is_twin() && (args.has("--all-topics") || args.has("--from-file"))) topics.clear();
  if (flag != "--from-file") {
    if (topics.empty() && !args.has("--all-topics")) {
      return fail(ErrorCode::invalid_usage, "{} needs --topic or --all-topics", flag);
    }
    REGENT_ASSIGN(target, given_target(context, flag));
    return ResetScenario{target, std::move(topics)};
  }
  REGENT_ASSIGN(source, read_source_text(*args.text(flag)));
  REGENT_ASSIGN(file, parse_reset_file(source));
  if (!file.names_groups() && args.all("--group").size() != 1) {
    return fail(ErrorCode::invalid_input,
                "{} names no groups, so it needs exactly one --group; for several, write "
                "group,topic,partition,offset",
                source.name);
  }
  return ResetScenario{std::move(file), std::move(topics)};
}

ResetTargets targets_of(const ResetScenario& scenario, const std::set<TopicPartition>& chosen,
                        const std::string& group, const GroupPosition& position) {
  ResetTargets targets;
  if (const auto* target = std::get_if<ResetTarget>(&scenario.destination)) {
    for (const auto& partition : scenario.topics.empty() ? position.partitions() : chosen) {
      // The offset that Kafka does not show may exist, so staying put must not overwrite it.
      if (target->kind == ResetTarget::Kind::current &&
          position.without_offset.contains(partition)) {
        continue;
      }
      targets[partition] = *target;
    }
    return targets;
  }
  const auto& file = std::get<ResetFile>(scenario.destination);
  const auto rows = file.offsets.find(file.names_groups() ? group : "");
  if (rows == file.offsets.end()) return targets;
  for (const auto& [partition, offset] : rows->second) {
    if (!scenario.topics.empty() && !chosen.contains(partition)) continue;
    targets[partition] = {ResetTarget::Kind::offset, offset};
  }
  return targets;
}

}  // namespace regent
