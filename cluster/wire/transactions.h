#pragma once

// The requests with which an administrator looks into transactions and ends them. Regent's brokers
// serve none of them.

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_producers_api{.key = ApiKey::describe_producers,
                                            .name = "DescribeProducers"};

struct DescribeProducersResponse {
  static constexpr Api api = describe_producers_api;
  struct Producer {
    std::int64_t id = -1;
    std::int32_t epoch = -1;
    std::int32_t last_sequence = -1;
    std::int64_t last_timestamp = -1;
    std::int32_t coordinator_epoch = -1;
    Offset transaction_start = -1;  ///< Negative unless it has a transaction open.
    static void fields(auto& self, auto& io) {
      io(self.id, self.epoch, self.last_sequence, self.last_timestamp, self.coordinator_epoch,
         self.transaction_start);
    }
  };
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::vector<Producer> producers;
    static void fields(auto& self, auto& io) {
      io(self.index, self.error, self.error_message, self.producers);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<ByTopic<Partition>> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct DescribeProducersRequest {
  static constexpr Api api = describe_producers_api;
  using Response = DescribeProducersResponse;

  PartitionsByTopic topics;
  static void fields(auto& self, auto& io) { io(self.topics); }
};

inline constexpr Api list_transactions_api{
    .key = ApiKey::list_transactions, .name = "ListTransactions", .max_version = 2};

struct ListTransactionsResponse {
  static constexpr Api api = list_transactions_api;
  struct Transaction {
    std::string transactional_id;
    std::int64_t producer_id = -1;
    std::string state;
    static void fields(auto& self, auto& io) {
      io(self.transactional_id, self.producer_id, self.state);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::vector<std::string> unknown_states;
  std::vector<Transaction> transactions;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.unknown_states, self.transactions);
  }
};

/// An empty filter lets everything through.
struct ListTransactionsRequest {
  static constexpr Api api = list_transactions_api;
  using Response = ListTransactionsResponse;

  std::vector<std::string> states;
  std::vector<std::int64_t> producer_ids;
  std::int64_t longer_than_ms = -1;
  std::optional<std::string> id_pattern;
  static void fields(auto& self, auto& io) {
    io(self.states, self.producer_ids);
    io.since(1, self.longer_than_ms);
    io.since(2, self.id_pattern);
  }
};

inline constexpr Api describe_transactions_api{.key = ApiKey::describe_transactions,
                                               .name = "DescribeTransactions"};

struct DescribeTransactionsResponse {
  static constexpr Api api = describe_transactions_api;
  struct Transaction {
    KafkaError error = KafkaError::none;
    std::string transactional_id;
    std::string state;
    std::int32_t timeout_ms = 0;
    std::int64_t start_time_ms = -1;
    std::int64_t producer_id = -1;
    std::int16_t producer_epoch = -1;
    PartitionsByTopic topics;
    static void fields(auto& self, auto& io) {
      io(self.error, self.transactional_id, self.state, self.timeout_ms, self.start_time_ms,
         self.producer_id, self.producer_epoch, self.topics);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Transaction> transactions;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.transactions); }
};

struct DescribeTransactionsRequest {
  static constexpr Api api = describe_transactions_api;
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;
  static void fields(auto& self, auto& io) { io(self.transactional_ids); }
};

inline constexpr Api write_txn_markers_api{.key = ApiKey::write_txn_markers,
                                           .name = "WriteTxnMarkers",
                                           .max_version = 1,
                                           .first_flexible = 1};

struct WriteTxnMarkersResponse {
  static constexpr Api api = write_txn_markers_api;
  struct Partition {
    PartitionIndex index = 0;
    KafkaError error = KafkaError::none;
    static void fields(auto& self, auto& io) { io(self.index, self.error); }
  };
  struct Marker {
    std::int64_t producer_id = -1;
    std::vector<ByTopic<Partition>> topics;
    static void fields(auto& self, auto& io) { io(self.producer_id, self.topics); }
  };

  std::vector<Marker> markers;
  static void fields(auto& self, auto& io) { io(self.markers); }
};

struct WriteTxnMarkersRequest {
  static constexpr Api api = write_txn_markers_api;
  using Response = WriteTxnMarkersResponse;
  struct Marker {
    std::int64_t producer_id = -1;
    std::int16_t producer_epoch = -1;
    bool commits = false;
    PartitionsByTopic topics;
    std::int32_t coordinator_epoch = 0;
    static void fields(auto& self, auto& io) {
      io(self.producer_id, self.producer_epoch, self.commits, self.topics, self.coordinator_epoch);
    }
  };

  std::vector<Marker> markers;
  static void fields(auto& self, auto& io) { io(self.markers); }
};

}  // namespace regent::wire
