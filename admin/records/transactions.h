#pragma once

// What Apache Kafka tells of producers and transactions. Nothing here sends FindCoordinator, which
// would make the cluster create its transaction topic.

#include "admin/records/retrying_client.h"
#include "admin/snapshot/signals.h"
#include "admin/snapshot/snapshot.h"
#include "cluster/wire/transactions.h"

namespace regent {

/// Fails as `unsupported` for a kind of cluster that has no transactions.
Status require_transactions(ClusterKind kind);
/// Fails as `unsupported` unless the brokers can describe transactions, as Kafka's do from 3.0.
Status require_transaction_requests(const KafkaClient& client);

using ActiveProducer = wire::DescribeProducersResponse::Producer;

/// The timestamp of the producer's last record, if it has one.
std::optional<WallTime> last_write_time(const ActiveProducer& producer);

/// The producers that each partition remembers, as its leader has them, or else `replica`.
Answers<TopicPartition, std::vector<ActiveProducer>> describe_producers(
    const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
    std::optional<BrokerId> replica = std::nullopt);

struct ListedTransaction {
  std::string transactional_id;
  BrokerId coordinator{};
  std::int64_t producer_id = -1;
  std::string state;
  REGENT_FIELDS(transactional_id, coordinator, producer_id, state)
};

struct TransactionList {
  std::vector<ListedTransaction> transactions;  ///< By coordinator, each in its own order.
  std::vector<Error> gaps;
  REGENT_FIELDS(transactions, gaps)
};

struct TransactionFilter {
  std::optional<Duration> longer_than_ms;  ///< Only those that began longer ago.
  std::optional<std::string> id_pattern;   ///< A regular expression, as Kafka reads it.
  REGENT_FIELDS(longer_than_ms, id_pattern)
};

/// Kafka silently leaves out the transactional ids that this client may not describe.
TransactionList list_transactions(const RetryingClient& kafka,
                                  const wire::ListTransactionsRequest& filter);

/// An id that no coordinator knows fails as not_found.
Answers<std::string, TransactionRecord> describe_transactions(const RetryingClient& kafka,
                                                              const std::set<std::string>& ids);

/// The leader epoch of each partition of the transaction topic, as its leader gives it. Empty if
/// there is no such topic. It fails unless every coordinator answers.
Result<std::vector<std::optional<LeaderEpoch>>> coordinator_epochs(const RetryingClient& kafka);

/// Succeeds only if no ACL can hide a transactional id from this client.
Status require_all_ids_visible(KafkaClient& client);

}  // namespace regent
