#include "admin/records/transactions.h"

#include "admin/records/log_offsets.h"
#include "admin/records/topic_directory.h"
#include "cluster/base/text.h"
#include "cluster/wire/describe_acls.h"

namespace regent {
namespace {

constexpr std::string_view transaction_topic = "__transaction_state";

using ProducerTally = Tally<TopicPartition, std::vector<ActiveProducer>>;

void file_producers(ProducerTally& tally, const TopicPartition& partition,
                    const wire::DescribeProducersResponse::Partition& answer) {
  if (answer.error == wire::KafkaError::topic_authorization_failed) {
    return tally.settle(partition, fail(ErrorCode::not_authorized,
                                        "cannot describe the producers: this client lacks Read"));
  }
  tally.answered(partition, answer.error, "describe the producers", answer.producers);
}

Answers<TopicPartition, std::vector<ActiveProducer>> describe_batch(
    const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
    std::optional<BrokerId> replica) {
  using Request = wire::DescribeProducersRequest;
  ProducerTally tally(partitions, kafka.retry_time);
  const auto add = [](Request& request, const TopicPartition& partition) {
    add_by_topic(request.topics, partition.topic, partition.partition);
  };
  const auto read = [&](const TopicPartition& partition, const auto& answer) {
    file_producers(tally, partition, answer);
  };
  if (!replica) {
    while (tally.next_round()) ask_leaders<Request>(kafka.client, tally, {}, add, read);
    return tally.take();
  }
  Request request;
  for (const TopicPartition& partition : partitions) add(request, partition);
  if (const auto response = kafka.client.ask(*replica, request)) {
    for_each_partition(response->topics, [&](const TopicPartition& partition, const auto& answer) {
      if (answer.error != wire::KafkaError::not_leader_or_follower) return read(partition, answer);
      tally.settle(partition,
                   fail(ErrorCode::not_found, "broker {} has no replica of it", *replica));
    });
  } else {
    for (const TopicPartition& partition : partitions) tally.settle(partition, response.error());
  }
  return tally.take();
}

TransactionRecord record_from(BrokerId coordinator,
                              const wire::DescribeTransactionsResponse::Transaction& told) {
  TransactionRecord record{told.transactional_id, coordinator,         told.state,
                           told.producer_id,      told.producer_epoch, Duration(told.timeout_ms)};
  if (told.start_time_ms >= 0) record.started = WallTime(Duration(told.start_time_ms));
  for (const auto& topic : told.topics) {
    for (const PartitionIndex index : topic.partitions) {
      record.partitions.push_back({topic.name, index});
    }
  }
  std::ranges::sort(record.partitions);
  return record;
}

Error no_such_transactional_id(const std::string& id) {
  return fail(ErrorCode::not_found, "there is no transactional id '{}'", printable(id));
}

void file_description(Tally<std::string, TransactionRecord>& tally, BrokerId broker,
                      const wire::DescribeTransactionsResponse::Transaction& told) {
  const std::string& id = told.transactional_id;
  if (told.error == wire::KafkaError::not_coordinator) return;
  if (told.error == wire::KafkaError::transactional_id_not_found) {
    return tally.settle(id, no_such_transactional_id(id));
  }
  tally.answered(id, told.error, fmt::format("describe transaction '{}'", printable(id)),
                 record_from(broker, told));
}

/// Empty if there is no such topic, as before the cluster's first transaction.
Result<std::vector<TopicPartition>> transaction_topic_partitions(KafkaClient& client) {
  const std::string name(transaction_topic);
  REGENT_ASSIGN(directory, TopicDirectory::read(client, std::set{name}));
  auto partitions = directory.partitions_of(name);
  if (partitions || partitions.error().code != ErrorCode::unknown_topic) return partitions;
  return std::vector<TopicPartition>();
}

}  // namespace

Status require_transactions(ClusterKind kind) {
  if (kind != ClusterKind::regent) return {};
  return fail(ErrorCode::unsupported,
              "Regent's brokers have no transactions, so none can be open or hanging here. This "
              "command is for Apache Kafka");
}

std::optional<WallTime> last_write_time(const ActiveProducer& producer) {
  if (producer.last_timestamp < 0) return std::nullopt;
  return std::min(WallTime(Duration(producer.last_timestamp)), last_writable_time);
}

Status require_transaction_requests(const KafkaClient& client) {
  if (client.version_of(wire::list_transactions_api)) return {};
  return fail(ErrorCode::unsupported, "Kafka describes transactions only from 3.0");
}

Answers<TopicPartition, std::vector<ActiveProducer>> describe_producers(
    const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
    std::optional<BrokerId> replica) {
  // A partition may remember thousands of producers, so no reply should cover too many.
  constexpr std::size_t batch_size = 500;
  Answers<TopicPartition, std::vector<ActiveProducer>> answers;
  std::set<TopicPartition> batch;
  for (const TopicPartition& partition : partitions) {
    batch.insert(batch.end(), partition);
    if (batch.size() < batch_size && partition != *partitions.rbegin()) continue;
    answers.merge(describe_batch(kafka, std::exchange(batch, {}), replica));
  }
  return answers;
}

TransactionList list_transactions(const RetryingClient& kafka,
                                  const wire::ListTransactionsRequest& filter) {
  AskOptions options;
  if (filter.longer_than_ms >= 0) options.least_version = 1;
  if (filter.id_pattern) options.least_version = 2;
  Tally<BrokerId, std::vector<wire::ListTransactionsResponse::Transaction>> tally(
      keys_in(kafka.client.brokers()), kafka.retry_time);
  while (tally.next_round()) {
    std::map<BrokerId, wire::ListTransactionsRequest> requests;
    for (const BrokerId id : tally.open()) requests[id] = filter;
    for (auto& [id, response] : kafka.client.ask_each(requests, options)) {
      if (!response) {
        tally.settle(id, response.error());
        continue;
      }
      tally.answered(id, response->error, fmt::format("list the transactions of broker {}", id),
                     std::move(response->transactions));
    }
  }
  TransactionList list;
  for (const auto& [id, listed] : tally.take()) {
    if (!listed) {
      list.gaps.push_back(listed.error());
      continue;
    }
    for (const auto& each : *listed) {
      list.transactions.push_back({each.transactional_id, id, each.producer_id, each.state});
    }
  }
  return list;
}

Answers<std::string, TransactionRecord> describe_transactions(const RetryingClient& kafka,
                                                              const std::set<std::string>& ids) {
  Tally<std::string, TransactionRecord> tally(ids, kafka.retry_time);
  while (tally.next_round()) {
    const std::set<std::string> open = tally.open();
    for (const std::string& id : open) {
      tally.postpone(
          id, fail(ErrorCode::broker_down,
                   "no broker that answers coordinates '{}'; see regent doctor", printable(id)));
    }
    // Every broker is asked, and all but the coordinator decline.
    std::map<BrokerId, wire::DescribeTransactionsRequest> requests;
    for (const auto& entry : kafka.client.brokers()) {
      requests[entry.first].transactional_ids = {open.begin(), open.end()};
    }
    for (const auto& [broker, response] : kafka.client.ask_each(requests)) {
      if (!response) continue;
      for (const auto& told : response->transactions) file_description(tally, broker, told);
    }
    if (tally.open().empty()) break;
    const auto partitions = transaction_topic_partitions(kafka.client);
    if (!partitions || !partitions->empty()) continue;
    for (const std::string& id : tally.open()) tally.settle(id, no_such_transactional_id(id));
  }
  return tally.take();
}

Result<std::vector<std::optional<LeaderEpoch>>> coordinator_epochs(const RetryingClient& kafka) {
  REGENT_ASSIGN(partitions, transaction_topic_partitions(kafka.client));
  const auto ends =
      look_up_offsets(kafka, {partitions.begin(), partitions.end()}, wire::latest_timestamp);
  if (const auto failures = failures_in(ends); !failures.empty()) return by_cause(failures).front();
  std::vector<std::optional<LeaderEpoch>> epochs;
  epochs.reserve(ends.size());
  for (const auto& entry : ends) epochs.push_back(entry.second->leader_epoch);
  return epochs;
}

Status require_all_ids_visible(KafkaClient& client) {
  const wire::DescribeAclsRequest about_ids{.type = wire::AclResourceType::transactional_id};
  REGENT_ASSIGN(acls, client.ask_any(about_ids));
  if (acls.error == wire::KafkaError::security_disabled) return {};
  REGENT_TRY(kafka_status(acls.error, "tell whether ACLs hide some transactional ids"));
  // Ids that match the same ACLs fare alike, so one id of each kind settles it for all.
  const std::string unlikely = "\x01regent";
  wire::DescribeTransactionsRequest samples{{unlikely}};
  for (const auto& resource : acls.resources) {
    const bool is_prefix = resource.pattern == wire::AclPatternType::prefixed;
    samples.transactional_ids.push_back(is_prefix ? resource.name + unlikely : resource.name);
  }
  REGENT_ASSIGN(described, client.ask_any(samples));
  const bool hides = std::ranges::any_of(described.transactions, [](const auto& each) {
    return each.error == wire::KafkaError::transactional_id_authorization_failed;
  });
  if (!hides) return {};
  return fail(ErrorCode::not_authorized, "this client lacks Describe on some transactional ids");
}

}  // namespace regent
