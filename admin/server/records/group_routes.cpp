#include "admin/backend/partial_change.h"
#include "admin/records/leader_queries.h"
#include "admin/server/records/route_table.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<HttpResponse> answer_group_listing(const RecordsCall& call, const ListGroupsQuery& query) {
  REGENT_ASSIGN(listing, call.records.list_groups({query.scope, /*checks_hidden=*/true}));
  Json document = group_listing_json(listing);
  document["hidden"] = as_json(listing.hidden);
  return json_response(document);
}

Result<GroupListing> named_or_all_groups(RecordsBackend& records, const OptionalNames& names) {
  if (!names) return records.list_groups({});
  GroupListing named;
  for (const std::string& name : *names) named.groups.push_back({name});
  return named;
}

Result<HttpResponse> answer_group_description(const RecordsCall& call,
                                              const DescribeGroupsQuery& query) {
  REGENT_ASSIGN(selected, named_or_all_groups(call.records, query.groups));
  GroupDetail detail = query.lag_time ? GroupDetail::lag_time : GroupDetail::lag;
  if (!query.lag) detail = GroupDetail::members;
  std::vector<DescribedGroup> groups;
  std::vector<Error> gaps = selected.gaps;
  std::map<std::string, Error> errors;
  for (auto& [name, described] : call.records.describe_groups(selected.names(), detail)) {
    if (described) {
      if (described->lag && !*described->lag) errors[name] = described->lag->error();
      groups.push_back(*std::move(described));
      continue;
    }
    if (described.error().code == ErrorCode::unknown_group) {
      // One that was listed has been deleted since.
      if (!query.groups) continue;
      if (!query.partial) return with_group_suggestion(call.records, name, described.error());
    }
    errors[name] = gaps.emplace_back(described.error());
  }
  for (Error& gap : lag_gaps(groups)) gaps.push_back(std::move(gap));
  Json document = described_groups_json(groups, gaps);
  document["errors"] = as_json(errors);
  return json_response(document);
}

Result<HttpResponse> answer_group_offsets(const RecordsCall& call, const GroupOffsetsQuery& query) {
  if (query.type && !query.groups)
    return fail(ErrorCode::invalid_input, "type needs the groups to be named");
  REGENT_ASSIGN(selected, named_or_all_groups(call.records, query.groups));
  GroupKinds kinds;
  for (const ListedGroup& each : selected.groups)
    kinds[each.name] = query.type.value_or(each.kind());
  Answers<std::string, GroupPosition> positions;
  if (query.groups && !query.type) {
    for (const auto& [name, described] :
         call.records.describe_groups(selected.names(), GroupDetail::members)) {
      if (described) {
        kinds[name] = described->group.kind();
      } else if (described.error().code == ErrorCode::unknown_group) {
        return with_group_suggestion(call.records, name, described.error());
      } else {
        kinds.erase(name);
        positions.emplace(name, described.error());
      }
    }
  }
  positions.merge(call.records.group_positions(kinds));
  GroupOffsetsDocument document = group_offsets_document(positions);
  document.gaps.insert(document.gaps.begin(), selected.gaps.begin(), selected.gaps.end());
  return json_response(document);
}

Status check_reset_keys(const ResetOffsetsChange& change) {
  const std::array destinations{change.to.has_value(),
                                change.to_offset.has_value(),
                                change.shift_by.has_value(),
                                change.to_datetime.has_value(),
                                change.by_duration_ms.has_value(),
                                change.offsets.has_value()};
  if (std::ranges::count(destinations, true) != 1) {
    return fail(
        ErrorCode::invalid_input,
        "give exactly one of to, to_offset, shift_by, to_datetime, by_duration_ms and offsets");
  }
  const std::array scopes{change.topics || change.partitions, change.all_topics,
                          change.offsets.has_value()};
  if (std::ranges::count(scopes, true) != 1) {
    return fail(ErrorCode::invalid_input,
                "choose the partitions in exactly one way: by topics and partitions, by "
                "all_topics, or by offsets");
  }
  if (change.exact && !change.offsets) return fail(ErrorCode::invalid_input, "exact needs offsets");
  if (change.by_duration_ms.value_or(0ms) < 0ms) {
    return fail(ErrorCode::invalid_input, "by_duration_ms: expected 0 or more");
  }
  return {};
}

ResetTarget reset_target_of(const ResetOffsetsChange& change) {
  using Kind = ResetTarget::Kind;
  if (change.to == ResetPlace::earliest) return {Kind::earliest};
  if (change.to == ResetPlace::latest) return {Kind::latest};
  if (change.to) return {Kind::current};
  if (change.to_offset) return {Kind::offset, *change.to_offset};
  if (change.shift_by) return {Kind::shift, *change.shift_by};
  const WallTime time =
      change.to_datetime ? *change.to_datetime : wall_time_now() - *change.by_duration_ms;
  return {Kind::time, time.time_since_epoch().count()};
}

Result<ResetTargets> reset_targets_of(RecordsBackend& records, const ResetOffsetsChange& change,
                                      const GroupPosition& position) {
  if (change.all_topics)
    return targets_in(position.partitions(), reset_target_of(change), position);
  if (!change.offsets) {
    REGENT_ASSIGN(chosen,
                  existing_partitions(records, topic_choices(change.topics, change.partitions)));
    return targets_in(chosen, reset_target_of(change), position);
  }
  REGENT_ASSIGN(offsets, offsets_by_partition(*change.offsets, 0));
  ResetTargets targets;
  for (const auto& [partition, offset] : offsets)
    targets[partition] = {ResetTarget::Kind::offset, offset};
  return targets;
}

Result<HttpResponse> answer_offset_reset(const RecordsCall& call,
                                         const ResetOffsetsChange& change) {
  RecordsBackend& records = call.records;
  const std::string& name = change.group;
  REGENT_TRY(check_reset_keys(change));
  const Result<ConsumerGroup> group = describe_group(records, name);
  if (!group && group.error().code != ErrorCode::unknown_group) return group.error();
  const GroupKind kind = change.type.value_or(group ? group->kind() : GroupKind::classic);
  REGENT_ASSIGN(position, records.group_positions({{name, kind}}).at(name));
  REGENT_ASSIGN(targets, reset_targets_of(records, change, position));
  REGENT_TRY(require_readable(position, targets));
  if (targets.empty()) {
    if (!group) return with_group_suggestion(records, name, group.error());
    return fail(ErrorCode::invalid_input,
                "there is nothing to reset for group '{}': it has no offsets there",
                printable(name));
  }
  if (group) REGENT_TRY(require_inactive(*group));
  REGENT_ASSIGN(changes, plan_reset(records, targets, position.offsets));
  GroupReset reset{name, std::move(changes), kind};
  for (OffsetChange& each : reset.changes) {
    if (change.exact) each.to = std::exchange(each.asked_for, std::nullopt).value_or(each.to);
  }
  std::vector<std::string> warnings;
  if (!group) warnings.push_back(warning_of_new_group(records, name));
  if (const auto warning = warning_of_finished_records(reset, position.offsets))
    warnings.push_back(*warning);
  if (!change.dry_run) REGENT_TRY(perhaps_partly_made(apply_reset(records, reset)));
  Json document = resets_json({reset}, change.dry_run);
  document["warnings"] = warnings;
  return json_response(document);
}

/// In the form that a reset takes, so that they can be restored. Null if they are unknown.
Json restorable_offsets_json(const Answers<std::string, GroupPosition>& positions,
                             const std::string& group) {
  const auto found = positions.find(group);
  if (found == positions.end() || !found->second) return {};
  std::vector<PartitionOffset> offsets;
  for (const auto& [name, committed] : found->second->offsets) {
    offsets.push_back({name.topic, name.partition, committed.offset});
  }
  return as_json(offsets);
}

Result<HttpResponse> answer_group_deletion(const RecordsCall& call,
                                           const DeleteGroupsChange& change) {
  RecordsBackend& records = call.records;
  if (change.groups.empty()) return fail(ErrorCode::invalid_input, "the request names no group");
  const GroupNames names(change.groups.begin(), change.groups.end());
  const auto groups = records.describe_groups(names, GroupDetail::members);
  if (!change.partial) REGENT_TRY(check_groups_can_go(records, groups));
  GroupKinds kinds;
  std::map<std::string, Status> outcomes;
  for (const auto& [name, described] : groups) {
    if (described) kinds[name] = described->group.kind();
    if (change.dry_run)
      outcomes[name] = described ? require_inactive(described->group) : described.error();
  }
  const auto positions = records.group_positions(kinds);
  if (!change.dry_run) outcomes = records.delete_groups(names);
  Json document = deleted_groups_json(outcomes, change.dry_run);
  for (Json& entry : document["groups"]) {
    entry["offsets"] = restorable_offsets_json(positions, entry.at("name").get<std::string>());
  }
  return json_response(document);
}

Result<HttpResponse> answer_offset_deletion(const RecordsCall& call,
                                            const DeleteOffsetsChange& change) {
  RecordsBackend& records = call.records;
  const std::string& name = change.group;
  const std::vector<TopicChoice> topics = topic_choices(change.topics, change.partitions);
  if (topics.empty() && !(change.partial && change.partitions)) {
    return fail(ErrorCode::invalid_input, "name the offsets to delete, with topics or partitions");
  }
  const Result<ConsumerGroup> group = describe_group(records, name);
  if (!group) return with_group_suggestion(records, name, group.error());
  const GroupKind kind = group->kind();
  GroupOffsets before;
  if (!change.partial) {
    REGENT_ASSIGN(present, check_offsets_can_go(records, *group, topics));
    before = std::move(present);
  } else if (kind == GroupKind::share) {
    return fail(ErrorCode::unknown_group,
                "there is no consumer group '{}'. It is a share group, whose offsets cannot be "
                "deleted with partial",
                printable(name));
  } else if (const auto position = records.group_positions({{name, kind}}).at(name)) {
    before = position->offsets;
  }
  REGENT_ASSIGN(outcomes, look_up_partitions(records, topics));
  for (auto& [partition, outcome] : outcomes) {
    if (change.dry_run && outcome) outcome = require_unused(*group, partition.topic);
  }
  if (!change.dry_run) {
    std::set<TopicPartition> partitions = keys_in(outcomes);
    std::erase_if(partitions, [](const TopicPartition& it) { return it.partition < 0; });
    REGENT_ASSIGN(answered, records.delete_offsets(name, kind, partitions));
    for (const auto& [partition, outcome] : answered) outcomes[partition] = outcome;
  }
  return json_response(deleted_offsets_json(name, outcomes, before, change.dry_run));
}

}  // namespace

void add_group_routes(RecordRouteTable& table) {
  table.add_read(answer_group_listing);
  table.add_read(answer_group_description);
  table.add_read(answer_group_offsets);
  table.add_change(answer_offset_reset, {"group"});
  table.add_change(answer_group_deletion, {"groups"});
  table.add_change(answer_offset_deletion, {"group"});
}

}  // namespace regent
