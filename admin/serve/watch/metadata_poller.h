#pragma once

#include "admin/backend/connect.h"
#include "admin/kafka/connection.h"
#include "admin/serve/record/recorder.h"
#include "cluster/wire/metadata.h"

namespace regent {

/// Reads an Apache Kafka cluster's metadata often, with short waits. It stays with one broker,
/// whose copy never goes back, and leaves it only if it falls silent or another's proves newer. So
/// a broker that lags neither hides a change nor seems to undo one. For one thread.
class MetadataPoller {
 public:
  /// `compare` says how some metadata stands to the latest that was accepted.
  MetadataPoller(ConnectOptions options, std::function<Recency(const Metadata&)> compare)
      : options_(std::move(options)), compare_(std::move(compare)) {}

  /// See snapshot_of_listing(). Its taken_at is when it was asked for.
  Result<Snapshot> read();
  /// After a read(), asks the next broker in turn, mostly just for its list of brokers. True if
  /// that one is now the source, and should be read at once.
  bool cross_check();
  /// Where each epoch ends in its leader's log. Those that do not answer soon are left out.
  std::map<TopicPartition, Offset> ask_epoch_ends(const std::vector<LeaderQuestion>& questions);

  /// The addresses to try: the source, the brokers that it lists, and the bootstrap servers.
  std::vector<Endpoint> addresses() const;

 private:
  Deadline within(Duration wait) const { return Deadline::of(wait, options_.stop); }
  Result<wire::MetadataResponse> read_source();
  /// Null if the broker does not answer.
  KafkaConnection* link_to(const Endpoint& endpoint, const Deadline& deadline);
  void ask_leader(const std::vector<LeaderQuestion>& questions, const Deadline& deadline,
                  std::map<TopicPartition, Offset>& ends);

  ConnectOptions options_;
  std::function<Recency(const Metadata&)> compare_;
  std::optional<KafkaConnection> source_;
  std::map<BrokerId, Endpoint> brokers_;
  std::map<Endpoint, KafkaConnection> links_;
  std::size_t checks_ = 0;
  std::optional<Instant> behind_since_;
};

}  // namespace regent
