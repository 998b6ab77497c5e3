// The routes for partitions' logs: their offsets, their directories, and deleting their records.

#include "admin/operations/log_dir_reassignment.h"
#include "admin/records/offset_times.h"
#include "admin/server/records/route_table.h"
#include "cluster/base/text.h"
#include "cluster/wire/delete_records.h"

namespace regent {
namespace {

Status require_listed_topics(RecordsBackend& records, const TopicDirectory& directory,
                             const OptionalNames& topics) {
  if (!topics) return {};
  for (const std::string& topic : *topics) {
    const auto known = directory.partitions_of(topic);
    if (!known) return with_topic_suggestion(records, topic, known.error());
  }
  return {};
}

Result<HttpResponse> answer_topics(const RecordsCall& call, const ListTopicsQuery& query) {
  std::optional<std::set<std::string>> names;
  if (query.topics) names.emplace(query.topics->begin(), query.topics->end());
  REGENT_ASSIGN(directory, call.records.topics(names));
  if (!query.partial) REGENT_TRY(require_listed_topics(call.records, directory, query.topics));
  TopicsDocument document{.live_brokers = directory.live_brokers()};
  for (const auto& entry : directory.entries()) document.topics.push_back(entry.second);
  return json_response(document);
}

Result<std::int64_t> timestamp_named(const std::string& time) {
  if (const auto named = offset_timestamp_of(time); named > earliest_local_timestamp) return *named;
  if (const auto moment = parse_wall_time(time)) {
    return std::max<std::int64_t>(moment->time_since_epoch().count(), 0);
  }
  return fail(ErrorCode::invalid_input,
              "time: '{}' is not latest, earliest, max-timestamp, milliseconds since 1970, or a "
              "UTC time such as 2025-01-31T09:14:02Z",
              printable(time));
}

Result<HttpResponse> answer_offsets(const RecordsCall& call, const OffsetsQuery& query) {
  REGENT_ASSIGN(timestamp, timestamp_named(query.time));
  REGENT_ASSIGN(partitions,
                selected_partitions(call.records, query.topics, query.partitions, query.partial));
  return json_response(offsets_document(call.records.offsets(partitions, timestamp)));
}

Result<HttpResponse> answer_record_deletion(const RecordsCall& call,
                                            const DeleteRecordsChange& change) {
  if (change.version != 1) return fail(ErrorCode::invalid_input, "version: expected 1");
  REGENT_ASSIGN(before, offsets_by_partition(change.partitions, wire::up_to_high_watermark));
  const auto plan = plan_record_deletion(call.records, before);
  REGENT_TRY(require_possible(plan));
  RecordDeletions deletions;
  for (const auto& [partition, deletion] : plan) deletions.emplace(partition, *deletion);
  const UnreadRecords unread = count_unread(call.records, deletions);
  Answers<TopicPartition, Offset> starts;
  if (!change.dry_run) starts = call.records.delete_records(deletions);
  return json_response(record_deletion_json(deletions, unread, starts, change.dry_run));
}

Result<HttpResponse> answer_log_dirs(const RecordsCall& call, const LogDirsQuery& query) {
  REGENT_ASSIGN(directory, call.records.topics(std::nullopt));
  if (!query.partial) REGENT_TRY(require_listed_topics(call.records, directory, query.topics));
  std::set<BrokerId> brokers = directory.replica_holders();
  brokers.insert(directory.live_brokers().begin(), directory.live_brokers().end());
  if (query.brokers) {
    const BrokerList known(brokers.begin(), brokers.end());
    if (const BrokerList unknown = without(*query.brokers, known);
        !unknown.empty() && !query.partial) {
      return fail(ErrorCode::unknown_broker, "there is no broker {}; the cluster has {}",
                  unknown.front(), to_string(known));
    }
    brokers = {query.brokers->begin(), query.brokers->end()};
  }
  std::set<std::string> topics;
  if (query.topics) topics.insert(query.topics->begin(), query.topics->end());
  // To the backend no topics means all, so a list of none gets the name that no topic has.
  if (query.topics && topics.empty()) topics.insert("");
  return json_response(
      log_dirs_document(call.records.log_directories(brokers, topics), directory.live_brokers()));
}

Result<HttpResponse> answer_replica_moves(const RecordsCall& call,
                                          const MoveReplicasChange& change) {
  if (change.replicas.empty())
    return fail(ErrorCode::invalid_input, "the request names no replica");
  LogDirPlan plan;
  for (const auto& [topic, partition, broker, path] : change.replicas) {
    const ReplicaName replica{topic, partition, broker};
    if (plan.emplace(replica, path).second) continue;
    return fail(ErrorCode::invalid_input, "{} is named twice", name_replica(replica));
  }
  REGENT_TRY(start_log_dir_moves(call.backend, plan, change.additional, change.dry_run));
  return json_response(Json{{"dry_run", change.dry_run}, {"replicas", as_json(change.replicas)}});
}

}  // namespace

void add_log_routes(RecordRouteTable& table) {
  table.add_read(answer_topics);
  table.add_read(answer_offsets);
  table.add_read(answer_log_dirs);
  table.add_change(answer_record_deletion, {"partitions"});
  table.add_change(answer_replica_moves, {"replicas"});
}

}  // namespace regent
