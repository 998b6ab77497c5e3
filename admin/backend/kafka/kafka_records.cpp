#include "admin/backend/kafka/kafka_records.h"

#include "admin/backend/kafka/config_requests.h"
#include "admin/records/records_backend.h"

namespace regent {
namespace {

class KafkaRecords final : public RecordsBackend {
 public:
  KafkaRecords(KafkaClient& client, const RecordsOptions& options)
      : kafka_{client, options.retry_time} {
    if (options.answer_wait) short_waits_.emplace(client, *options.answer_wait);
  }

  Result<TopicDirectory> topics(const std::optional<std::set<std::string>>& names) override {
    return TopicDirectory::read(kafka_.client, names);
  }

  FoundOffsets offsets(const std::set<TopicPartition>& partitions,
                       std::int64_t timestamp) override {
    return find_offsets(kafka_, partitions, timestamp);
  }

  Answers<TopicPartition, Offset> delete_records(const RecordDeletions& deletions) override {
    return regent::delete_records(kafka_, deletions);
  }

  Answers<BrokerId, std::vector<DirectoryContents>> log_directories(
      const std::set<BrokerId>& brokers, const std::set<std::string>& only_topics) override {
    // If this fails, so does each broker's answer, with its own cause.
    (void)learn_brokers();
    return describe_log_directories(kafka_.client, brokers, only_topics);
  }

  Status move_replicas(const std::vector<ReplicaPlacement>& orders) override {
    return place_replicas(kafka_.client, orders);
  }

  Result<LogDirThrottles> log_dir_throttles(const BrokerList& brokers) override {
    REGENT_TRY(learn_brokers());
    const std::vector keys{std::string(log_dir_throttle_key)};
    LogDirThrottles throttles;
    for (const auto& [id, configs] : describe_brokers(kafka_.client, brokers, keys)) {
      if (!configs && keeps_throttle_unknown(configs.error())) continue;
      REGENT_TRY(configs);
      for (const KafkaConfig& config : *configs) {
        if (config.name == keys.front() && source_of(config.source) == ConfigSource::broker) {
          throttles[id] = config.value;
        }
      }
    }
    return throttles;
  }

  Status set_log_dir_throttles(const LogDirThrottles& throttles) override {
    std::map<BrokerId, ConfigEdits> edits;
    for (const auto& [id, value] : throttles) edits[id][std::string(log_dir_throttle_key)] = value;
    for (const auto& entry : edit_brokers(kafka_.client, edits)) REGENT_TRY(entry.second);
    return {};
  }

  Result<GroupListing> list_groups(const GroupQuery& query) override {
    const RetryingClient asked{kafka_.client, query.retries ? kafka_.retry_time : 0ms};
    REGENT_ASSIGN(listing, list_cluster_groups(asked, query.scope));
    const Status shown = query.checks_hidden ? check_no_group_is_hidden(kafka_.client) : Status();
    if (!shown) listing.hidden = shown.error();
    return std::move(listing);
  }

  Answers<std::string, DescribedGroup> describe_groups(const GroupNames& groups,
                                                       GroupDetail detail) override {
    Answers<std::string, DescribedGroup> answers;
    std::vector<ConsumerGroup> found;
    for (const auto& [name, group] : describe_consumer_groups(kafka_, groups)) {
      answers.emplace(name, group ? Result<DescribedGroup>(DescribedGroup{*group}) : group.error());
      if (group) found.push_back(*group);
    }
    if (detail == GroupDetail::members) return answers;
    Answers<std::string, GroupLag> lags = measure_lag(kafka_, found);
    if (detail == GroupDetail::lag_time) add_lag_times(kafka_, lags);
    add_holding_transactions(kafka_.client, lags);
    for (auto& [name, lag] : lags) answers.at(name)->lag = std::move(lag);
    return answers;
  }

  Answers<std::string, GroupPosition> group_positions(const GroupKinds& groups) override {
    return fetch_group_positions(kafka_, groups);
  }

  Status commit_offsets(const std::string& group, GroupKind kind,
                        const std::map<TopicPartition, Offset>& wanted) override {
    return commit_group_offsets(kafka_, group, kind, wanted);
  }

  Result<PartitionOutcomes> delete_offsets(const std::string& group, GroupKind kind,
                                           const std::set<TopicPartition>& partitions) override {
    return delete_group_offsets(kafka_, group, kind, partitions);
  }

  std::map<std::string, Status> delete_groups(const GroupNames& groups) override {
    return delete_consumer_groups(kafka_, groups);
  }

  Result<TransactionList> list_transactions(const TransactionFilter& filter) override {
    REGENT_TRY(prepare_for_transactions());
    TransactionList list = regent::list_transactions(
        kafka_, {.longer_than_ms = filter.longer_than_ms.value_or(-1ms).count(),
                 .id_pattern = filter.id_pattern});
    if (!list.gaps.empty() && list.gaps.size() == kafka_.client.brokers().size()) {
      return list.gaps.front();
    }
    return list;
  }

  Result<TransactionRecord> describe_transaction(const std::string& id) override {
    REGENT_TRY(prepare_for_transactions());
    return describe_transactions(kafka_, {id}).at(id);
  }

  Result<std::vector<ActiveProducer>> producers(const TopicPartition& partition,
                                                std::optional<BrokerId> replica) override {
    REGENT_TRY(prepare_for_transactions());
    return describe_producers(kafka_, {partition}, replica).at(partition);
  }

  Result<OpenTransactions> open_transactions(const std::set<TopicPartition>& partitions,
                                             std::optional<BrokerId> replica) override {
    REGENT_TRY(prepare_for_transactions());
    return find_open_transactions(kafka_, partitions, replica);
  }

  Result<OpenTransaction> plan_abort(const AbortTarget& target) override {
    REGENT_TRY(prepare_for_transactions());
    return regent::plan_abort(kafka_, target);
  }

  Status abort_hanging(const OpenTransaction& planned) override {
    REGENT_TRY(prepare_for_transactions());
    return regent::abort_hanging(kafka_, planned);
  }

  Status fence_producer(const std::string& id) override {
    REGENT_TRY(prepare_for_transactions());
    return regent::fence_producer(kafka_, id);
  }

 private:
  /// The client may be a server's, and have last heard of the brokers long ago.
  Status learn_brokers() {
    REGENT_TRY(kafka_.client.metadata(std::vector<std::string>()));
    return {};
  }

  Status prepare_for_transactions() {
    REGENT_TRY(learn_brokers());
    return require_transaction_requests(kafka_.client);
  }

  RetryingClient kafka_;
  std::optional<KafkaClient::ShortWaits> short_waits_;
};

}  // namespace

Result<std::shared_ptr<RecordsBackend>> records_at_kafka_ports(Backend& backend,
                                                               const RecordsOptions& options) {
  REGENT_ASSIGN(client, backend.kafka_client());
  return std::shared_ptr<RecordsBackend>(std::make_shared<KafkaRecords>(*client, options));
}

}  // namespace regent
