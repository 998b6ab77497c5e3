#include "admin/backend/regent/http_records.h"

#include "admin/backend/regent/replies.h"
#include "admin/records/api_requests.h"
#include "admin/records/documents.h"

namespace regent {
namespace {

/// The server may wait for several brokers in turn, and a first commit for the offsets topic.
constexpr Duration served_records_wait = 30s;

/// The parts of the commands' documents that are read back here.
struct LagEntry {
  std::string topic;
  PartitionIndex partition = 0;
  std::optional<Offset> committed;
  std::optional<LeaderEpoch> leader_epoch;
  std::optional<Offset> log_start;
  std::optional<Offset> log_end;
  std::optional<std::int64_t> lag;
  std::optional<Duration> lag_ms;
  std::vector<std::string> members;
  std::optional<Error> error;
  std::optional<OpenTransaction> held_by;
  REGENT_FIELDS(topic, partition, committed, leader_epoch, log_start, log_end, lag, lag_ms, members,
                error, held_by)
};

struct GroupEntry : ConsumerGroup {
  std::vector<std::string> subscribed_topics;
  std::optional<std::vector<LagEntry>> partitions;
  REGENT_FIELDS(name, state, type, assignor, coordinator, coordinator_address, members, epoch,
                target_epoch, subscribed_topics, partitions)
};

struct DescriptionsReply {
  std::vector<GroupEntry> groups;
  std::map<std::string, Error> errors;
  REGENT_FIELDS(groups, errors)
};

struct PartitionOutcomeEntry {
  std::string topic;
  PartitionIndex partition = 0;
  std::optional<Offset> low_watermark;
  std::optional<Error> error;
  REGENT_FIELDS(topic, partition, low_watermark, error)
};

/// A group's outcome, or without a name the reply to a deletion of records.
struct OutcomeEntry {
  std::string name;
  std::optional<Error> error;
  std::vector<PartitionOutcomeEntry> partitions;
  REGENT_FIELDS(name, error, partitions)
};

struct GroupOutcomesReply {
  std::vector<OutcomeEntry> groups;
  REGENT_FIELDS(groups)
};

template <class Transaction>
struct TransactionReply {
  Transaction transaction;
  REGENT_FIELDS(transaction)
};

Error left_out_by_server() { return {ErrorCode::failed, "the server left it out of its answer"}; }

/// An error for each key: that of the whole reply, or one that stays if the reply lacks the key.
template <class Outcome, class Key, class Reply>
std::map<Key, Outcome> unanswered(const std::set<Key>& keys, const Result<Reply>& reply) {
  std::map<Key, Outcome> outcomes;
  for (const Key& key : keys) outcomes.emplace(key, reply ? left_out_by_server() : reply.error());
  return outcomes;
}

/// Files an entry of a reply, unless it was not asked about.
template <class Key, class Outcome>
void file_entry(std::map<Key, Outcome>& outcomes, const std::type_identity_t<Key>& key,
                const std::optional<Error>& error, std::type_identity_t<Outcome> otherwise) {
  const auto found = outcomes.find(key);
  if (found != outcomes.end()) found->second = error ? Outcome(*error) : std::move(otherwise);
}

template <class Element>
std::vector<Element> as_list(const std::set<Element>& elements) {
  return {elements.begin(), elements.end()};
}

PartitionLag lag_from(const ConsumerGroup& group, const LagEntry& entry) {
  PartitionLag lag{
      {entry.topic, entry.partition}, std::nullopt, entry.error.value_or(left_out_by_server())};
  if (entry.committed) {
    lag.committed = GroupOffset{*entry.committed, entry.leader_epoch,
                                group.kind() == GroupKind::share ? entry.lag : std::nullopt};
  }
  if (entry.log_start && entry.log_end) {
    lag.log = LogRange{*entry.log_start, *entry.log_end};
    lag.offset_error = entry.error;
  }
  for (const std::string& id : entry.members) {
    const auto member = std::ranges::find(group.members, id, &GroupMember::id);
    if (member != group.members.end()) lag.readers.push_back(member - group.members.begin());
  }
  lag.lag_time = entry.lag_ms;
  lag.held_by = entry.held_by;
  return lag;
}

DescribedGroup description_from(const GroupEntry& entry) {
  DescribedGroup described{static_cast<const ConsumerGroup&>(entry)};
  described.group.subscribed_topics.insert(entry.subscribed_topics.begin(),
                                           entry.subscribed_topics.end());
  if (!entry.partitions) return described;
  GroupLag lag;
  for (const LagEntry& each : *entry.partitions) lag.push_back(lag_from(entry, each));
  described.lag = std::move(lag);
  return described;
}

GroupPosition position_from(const GroupOffsetsDocument::Group& group) {
  GroupPosition position;
  if (!group.partitions) return position;
  for (const auto& each : *group.partitions) {
    const TopicPartition name{each.topic, each.partition};
    if (each.error) {
      position.unreadable.emplace(name, *each.error);
    } else if (each.committed) {
      position.offsets[name] = {*each.committed, each.leader_epoch, each.share_lag};
    } else {
      position.without_offset.insert(name);
    }
  }
  return position;
}

class HttpRecords final : public RecordsBackend {
 public:
  HttpRecords(Backend& backend, AdminClient& client, Duration retry_time)
      : backend_(backend),
        client_(client),
        retry_time_(std::min(retry_time, longest_served_retry)) {}

  Result<TopicDirectory> topics(const std::optional<std::set<std::string>>& names) override {
    ListTopicsQuery query{.partial = true};
    if (names) query.topics = as_list(*names);
    REGENT_ASSIGN(reply, read<TopicsDocument>(query));
    return TopicDirectory(std::move(reply.topics), std::move(reply.live_brokers));
  }

  FoundOffsets offsets(const std::set<TopicPartition>& partitions,
                       std::int64_t timestamp) override {
    if (partitions.empty()) return {};
    const auto reply = read<OffsetsDocument>(OffsetsQuery{
        .partitions = as_list(partitions), .time = std::to_string(timestamp), .partial = true});
    FoundOffsets found = unanswered<Result<std::optional<Offset>>>(partitions, reply);
    if (!reply) return found;
    for (const auto& each : reply->partitions) {
      file_entry(found, {each.topic, each.partition}, each.error, each.offset);
    }
    return found;
  }

  Answers<TopicPartition, Offset> delete_records(const RecordDeletions& deletions) override {
    if (deletions.empty()) return {};
    DeleteRecordsChange request;
    for (const auto& [name, deletion] : deletions) {
      request.partitions.push_back({name.topic, name.partition, deletion.before});
    }
    const auto reply = reply_from<OutcomeEntry>(change(request));
    auto starts = unanswered<Result<Offset>>(keys_in(deletions), reply);
    if (!reply) return starts;
    for (const auto& each : reply->partitions) {
      if (!each.error && !each.low_watermark) continue;
      file_entry(starts, {each.topic, each.partition}, each.error, each.low_watermark.value_or(0));
    }
    return starts;
  }

  Answers<BrokerId, std::vector<DirectoryContents>> log_directories(
      const std::set<BrokerId>& brokers, const std::set<std::string>& only_topics) override {
    LogDirsQuery query{.brokers = as_list(brokers), .partial = true};
    if (!only_topics.empty()) query.topics = as_list(only_topics);
    auto reply = read<LogDirsDocument>(query);
    auto answers = unanswered<Result<std::vector<DirectoryContents>>>(brokers, reply);
    if (!reply) return answers;
    for (auto& each : reply->brokers) {
      file_entry(answers, each.id, each.error,
                 std::move(each.directories).value_or(std::vector<DirectoryContents>()));
    }
    return answers;
  }

  Status move_replicas(const std::vector<ReplicaPlacement>& orders) override {
    REGENT_TRY(change(MoveReplicasChange{orders, /*additional=*/true}));
    return {};
  }

  Result<LogDirThrottles> log_dir_throttles(const BrokerList& brokers) override {
    LogDirThrottles throttles;
    for (const BrokerId id : brokers) {
      const auto configs = backend_.describe_configs(ConfigScope::broker, std::to_string(raw(id)));
      if (!configs && keeps_throttle_unknown(configs.error())) continue;
      REGENT_TRY(configs);
      for (const ConfigEntry& each : *configs) {
        if (each.key == log_dir_throttle_key && each.source == ConfigSource::broker) {
          throttles[id] = each.value;
        }
      }
    }
    return throttles;
  }

  Status set_log_dir_throttles(const LogDirThrottles& throttles) override {
    const std::string key(log_dir_throttle_key);
    for (const auto& [id, value] : throttles) {
      AlterConfigs edit{ConfigScope::broker, std::to_string(raw(id))};
      if (value) edit.set[key] = *value;
      if (!value) edit.remove.push_back(key);
      REGENT_TRY(backend_.ask(edit));
    }
    return {};
  }

  Result<GroupListing> list_groups(const GroupQuery& query) override {
    const HttpRequest request =
        post(ListGroupsQuery{query.scope}, query.retries ? retry_time_ : 0ms);
    return reply_from<GroupListing>(client_.read_slowly(request, served_records_wait));
  }

  Answers<std::string, DescribedGroup> describe_groups(const GroupNames& groups,
                                                       GroupDetail detail) override {
    if (groups.empty()) return {};
    const auto reply = read<DescriptionsReply>(
        DescribeGroupsQuery{as_list(groups), detail >= GroupDetail::lag,
                            detail >= GroupDetail::lag_time, /*partial=*/true});
    auto answers = unanswered<Result<DescribedGroup>>(groups, reply);
    if (!reply) return answers;
    for (const auto& [name, error] : reply->errors) file_entry(answers, name, error, error);
    for (const GroupEntry& entry : reply->groups) {
      DescribedGroup described = description_from(entry);
      // The error of a group that was described is that of its lag.
      if (reply->errors.contains(entry.name)) described.lag = reply->errors.at(entry.name);
      file_entry(answers, entry.name, std::nullopt, std::move(described));
    }
    return answers;
  }

  Answers<std::string, GroupPosition> group_positions(const GroupKinds& groups) override {
    std::map<GroupKind, GroupNames> by_kind;
    for (const auto& [name, kind] : groups) by_kind[kind].insert(name);
    Answers<std::string, GroupPosition> positions;
    for (const auto& [kind, names] : by_kind) {
      const auto reply = read<GroupOffsetsDocument>(GroupOffsetsQuery{as_list(names), kind});
      positions.merge(unanswered<Result<GroupPosition>>(names, reply));
      if (!reply) continue;
      for (const auto& each : reply->groups)
        file_entry(positions, each.name, each.error, position_from(each));
    }
    return positions;
  }

  Status commit_offsets(const std::string& group, GroupKind kind,
                        const std::map<TopicPartition, Offset>& wanted) override {
    ResetOffsetsChange request{.group = group, .exact = true, .type = kind};
    request.offsets.emplace();
    for (const auto& [name, offset] : wanted)
      request.offsets->push_back({name.topic, name.partition, offset});
    REGENT_TRY(change(request));
    return {};
  }

  Result<PartitionOutcomes> delete_offsets(const std::string& group, GroupKind kind,
                                           const std::set<TopicPartition>& partitions) override {
    const DeleteOffsetsChange request{
        .group = group, .partitions = as_list(partitions), .partial = kind != GroupKind::share};
    const auto reply = reply_from<GroupOutcomesReply>(change(request));
    REGENT_TRY(reply);
    PartitionOutcomes outcomes = unanswered<Status>(partitions, reply);
    for (const OutcomeEntry& entry : reply->groups) {
      for (const auto& each : entry.partitions)
        file_entry(outcomes, {each.topic, each.partition}, each.error, {});
    }
    return outcomes;
  }

  std::map<std::string, Status> delete_groups(const GroupNames& groups) override {
    if (groups.empty()) return {};
    const auto reply = reply_from<GroupOutcomesReply>(
        change(DeleteGroupsChange{as_list(groups), /*partial=*/true}));
    auto outcomes = unanswered<Status>(groups, reply);
    if (!reply) return outcomes;
    for (const OutcomeEntry& each : reply->groups) file_entry(outcomes, each.name, each.error, {});
    return outcomes;
  }

  Result<TransactionList> list_transactions(const TransactionFilter& filter) override {
    REGENT_ASSIGN(list, read<TransactionList>(ListTransactionsQuery{filter}));
    std::ranges::stable_sort(list.transactions, {}, &ListedTransaction::coordinator);
    return std::move(list);
  }

  Result<TransactionRecord> describe_transaction(const std::string& id) override {
    REGENT_ASSIGN(reply, read<TransactionReply<TransactionRecord>>(DescribeTransactionQuery{id}));
    return std::move(reply.transaction);
  }

  Result<std::vector<ActiveProducer>> producers(const TopicPartition& partition,
                                                std::optional<BrokerId> replica) override {
    REGENT_ASSIGN(reply, read<ProducersDocument>(
                             ProducersQuery{partition.topic, partition.partition, replica}));
    std::vector<ActiveProducer> found;
    found.reserve(reply.producers.size());
    for (const auto& each : reply.producers) {
      found.push_back({each.producer_id, each.producer_epoch, each.last_sequence,
                       each.last_write ? each.last_write->time_since_epoch().count() : -1,
                       each.coordinator_epoch, each.start_offset.value_or(-1)});
    }
    return found;
  }

  Result<OpenTransactions> open_transactions(const std::set<TopicPartition>& partitions,
                                             std::optional<BrokerId> replica) override {
    REGENT_ASSIGN(reply,
                  read<OpenTransactionsDocument>(OpenTransactionsQuery{
                      .partitions = as_list(partitions), .broker = replica, .partial = true}));
    OpenTransactions open{std::move(reply.open)};
    for (const auto& each : reply.unsearched)
      open.failures[{each.topic, each.partition}] = each.error;
    return open;
  }

  Result<OpenTransaction> plan_abort(const AbortTarget& target) override {
    REGENT_ASSIGN(reply, read<TransactionReply<OpenTransaction>>(AbortTransactionChange{
                             target.partition.topic, target.partition.partition,
                             target.start_offset, target.producer_id, target.producer_epoch,
                             /*may_fence=*/true, /*dry_run=*/true}));
    return std::move(reply.transaction);
  }

  Status abort_hanging(const OpenTransaction& planned) override {
    REGENT_TRY(change(AbortTransactionChange{planned.topic, planned.partition, planned.start_offset,
                                             planned.producer_id, planned.producer_epoch,
                                             planned.needs_fence()}));
    return {};
  }

  Status fence_producer(const std::string& id) override {
    REGENT_TRY(change(TerminateTransactionChange{id}));
    return {};
  }

 private:
  /// Reads are posted too, since their lists may be too long for a URL.
  template <class Request>
  static HttpRequest post(const Request& request, Duration retry_time) {
    return {.method = "POST",
            .path = std::string(Request::path),
            .query = {{std::string(retry_parameter), std::to_string(retry_time.count())}},
            .headers = {{"content-type", std::string(json_media_type)}},
            .body = dump_json(as_json(request))};
  }

  template <class Reply, class Request>
  Result<Reply> read(const Request& request) {
    return reply_from<Reply>(client_.read_slowly(post(request, retry_time_), served_records_wait));
  }

  template <class Request>
  Result<std::string> change(const Request& request) {
    return client_.change(post(request, retry_time_), /*dry_run=*/false, served_records_wait);
  }

  Backend& backend_;
  AdminClient& client_;
  Duration retry_time_;
};

}  // namespace

std::shared_ptr<RecordsBackend> records_through_api(Backend& backend, AdminClient& client,
                                                    const RecordsOptions& options) {
  return std::make_shared<HttpRecords>(backend, client, options.retry_time);
}

}  // namespace regent
