#pragma once

// Signs of trouble to come that a cluster's metadata does not show. docs/findings.md says how each
// is read.

#include "cluster/base/ids.h"
#include "cluster/base/time.h"

namespace regent {

// clang-format off
REGENT_ENUM(TransactionStanding,
  unknown,   // the coordinators could not be asked, or may be hiding it
  running,   // its coordinator has it as under way
  ending,    // its coordinator is writing the markers that commit or abort it
  hanging)   // no coordinator will ever end it
// clang-format on

/// What a coordinator knows of one transactional id.
struct TransactionRecord {
  std::string transactional_id;
  BrokerId coordinator{};
  std::string state;  ///< In Kafka's words, such as "Ongoing".
  std::int64_t producer_id = -1;
  std::int32_t producer_epoch = -1;
  Duration timeout_ms{};
  std::optional<WallTime> started;  ///< By the coordinator's clock.
  std::vector<TopicPartition> partitions;
  REGENT_FIELDS(transactional_id, coordinator, state, producer_id, producer_epoch, timeout_ms,
                started, partitions)
};

/// A transaction that one partition has not seen the end of.
struct OpenTransaction {
  std::string topic;
  PartitionIndex partition = 0;
  std::int64_t producer_id = -1;
  std::int32_t producer_epoch = -1;
  std::int32_t coordinator_epoch = -1;
  Offset start_offset = 0;
  std::optional<std::int64_t> written_in_epoch;  ///< The producer's records in this partition.
  std::optional<Offset> end_offset;              ///< The partition's high watermark.
  std::optional<WallTime> last_write;            ///< The timestamp of the producer's last record.
  TransactionStanding standing = TransactionStanding::unknown;
  std::string doubt;                        ///< Why the standing is unknown.
  std::optional<TransactionRecord> record;  ///< With its partitions only if this one hangs.

  TopicPartition name() const { return {topic, partition}; }
  bool is_known_to_coordinator() const {
    return standing == TransactionStanding::running || standing == TransactionStanding::ending;
  }
  /// The offsets that read_committed consumers cannot reach because of it, its own included.
  std::optional<std::int64_t> records_held() const {
    return end_offset ? std::optional(*end_offset - start_offset) : std::nullopt;
  }
  std::optional<std::int64_t> most_own_records() const;
  /// Whether a consumer that has committed this offset waits at it. One that commits after its last
  /// record stands before the marker of the transaction before.
  bool stops_reader_at(Offset committed) const {
    return committed == start_offset || committed + 1 == start_offset;
  }
  /// Whether its producer could still write under its epoch, and so add a transaction of its own
  /// to what an abort marker ends.
  bool needs_fence() const { return record && record->producer_epoch <= producer_epoch; }
  REGENT_FIELDS(topic, partition, producer_id, producer_epoch, coordinator_epoch, start_offset,
                written_in_epoch, end_offset, last_write, standing, doubt, record)
};

/// A partition that holds a record dated more than future_timestamp_margin ahead.
struct FutureTimestamp {
  std::string topic;
  PartitionIndex partition = 0;
  Offset offset = 0;  ///< The first such record.
  WallTime latest;    ///< The greatest timestamp that was found.
  REGENT_FIELDS(topic, partition, offset, latest)
};

/// A time in JSON has four digits for its year, so a later timestamp is given as this one.
inline constexpr WallTime last_writable_time{std::chrono::seconds(253'402'300'799)};

/// The same as the default of message.timestamp.after.max.ms from Kafka 4.0.
inline constexpr Duration future_timestamp_margin = 1h;

/// The producer ids that one partition remembers.
struct ProducerSample {
  std::string topic;
  PartitionIndex partition = 0;
  std::int64_t producers = 0;
  std::int64_t short_lived = 0;         ///< Those that wrote only a few records.
  std::int64_t recent_short_lived = 0;  ///< Those of them that wrote within recent_producer_span.
  REGENT_FIELDS(topic, partition, producers, short_lived, recent_short_lived)
};

inline constexpr Duration recent_producer_span = 10min;

/// One certificate of the chain that a broker presents.
struct BrokerCertificate {
  BrokerId broker{};
  std::string subject;
  bool is_issuer = false;
  WallTime not_before;
  WallTime not_after;
  REGENT_FIELDS(broker, subject, is_issuer, not_before, not_after)
};

/// The bounds on how far a node's clock is ahead of the clock of the machine that asked.
struct ClockReading {
  BrokerId node{};  ///< A broker, or a KRaft controller.
  Duration least_ahead_ms{};
  std::optional<Duration> most_ahead_ms;
  REGENT_FIELDS(node, least_ahead_ms, most_ahead_ms)
};

REGENT_ENUM(SignalKind, transactions, timestamps, producers, certificates, clocks)

/// A signal that could not be read, or not everywhere.
struct SignalGap {
  SignalKind signal = SignalKind::transactions;
  std::string reason;
  REGENT_FIELDS(signal, reason)
};

struct Signals {
  std::vector<OpenTransaction> transactions;
  std::vector<FutureTimestamp> timestamps;
  std::vector<ProducerSample> producers;
  std::vector<BrokerCertificate> certificates;
  std::vector<ClockReading> clocks;
  std::vector<SignalGap> gaps;

  /// How far the clock that most nodes have is ahead of the machine that asked.
  Duration cluster_clock_ahead() const;
  REGENT_FIELDS(transactions, timestamps, producers, certificates, clocks, gaps)
};

}  // namespace regent
