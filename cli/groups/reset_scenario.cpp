#include "cli/groups/common.h"

#include "cli/framework/units.h"

namespace regent {
namespace {

Result<ResetTarget> given_time_target(Context& context, const TextFlag& flag) {
  const std::string text = *context.args()[flag];
  std::optional<WallTime> time;
  if (flag == group_flags::to_datetime) {
    time = parse_date_time(text);
  } else if (const auto period = parse_period(text)) {
    time = wall_clock_now() - *period;
  }
  if (!time) {
    return fail(ErrorCode::invalid_input, "{}: '{}' is not {}", flag.name, printable(text),
                flag == group_flags::to_datetime ? "a time such as 2025-01-31T09:14:02.000+01:00"
                                                 : "a duration such as PT1H30M or 1h30m");
  }
  context.explain("Going to the first record from {} on ({} in this machine's time zone).",
                  to_string(*time), format_local_timestamp(*time));
  return ResetTarget{ResetTarget::Kind::time, time->time_since_epoch().count()};
}

Result<ResetTarget> given_target(Context& context, const FlagSpec& given) {
  using namespace group_flags;
  using Kind = ResetTarget::Kind;
  if (given == to_earliest) return ResetTarget{Kind::earliest};
  if (given == to_latest) return ResetTarget{Kind::latest};
  if (given == to_current) return ResetTarget{Kind::current};
  if (given == to_datetime) return given_time_target(context, to_datetime);
  if (given == by_duration) return given_time_target(context, by_duration);
  const std::string text = *context.args()[given == shift_by ? shift_by : to_offset];
  const auto number = parse_integer(trim(text).substr(trim(text).starts_with('+') ? 1 : 0));
  if (number) return ResetTarget{given == shift_by ? Kind::shift : Kind::offset, *number};
  return fail(ErrorCode::invalid_input, "{}: '{}' is not a whole number", given.name,
              printable(text));
}

}  // namespace

Status GroupsDialect::choose_topics(const Arguments& args, std::vector<TopicChoice>&) const {
  return args.at_most_one_of({group_flags::topic, group_flags::all_topics});
}

Result<ResetScenario> given_scenario(Context& context, const GroupsDialect& dialect) {
  using namespace group_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(flag, args.exactly_one_of({to_earliest, to_latest, to_current, to_offset, shift_by,
                                           to_datetime, by_duration, from_file}));
  REGENT_ASSIGN(topics, given_topics(args));
  REGENT_TRY(dialect.choose_topics(args, topics));
  if (flag != from_file) {
    if (topics.empty() && !args.has(all_topics)) {
      return usage_error("{} needs --topic or --all-topics", flag.name);
    }
    REGENT_ASSIGN(target, given_target(context, flag));
    return ResetScenario{target, std::move(topics)};
  }
  REGENT_ASSIGN(source, read_source_text(*args[from_file]));
  REGENT_ASSIGN(file, parse_reset_file(source));
  for (const std::string& note : file.notes) context.note("{}", note);
  if (!file.names_groups() && args[group].size() != 1) {
    return fail(ErrorCode::invalid_input,
                "{} names no groups, so it needs exactly one --group; for several, write "
                "group,topic,partition,offset",
                source.name);
  }
  return ResetScenario{std::move(file), std::move(topics)};
}

ResetTargets targets_of(const ResetScenario& scenario, const std::set<TopicPartition>& chosen,
                        const std::string& group, const GroupPosition& position) {
  if (const auto* target = std::get_if<ResetTarget>(&scenario.destination)) {
    return targets_in(scenario.topics.empty() ? position.partitions() : chosen, *target, position);
  }
  ResetTargets targets;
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
