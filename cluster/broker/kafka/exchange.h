#pragma once

// What the handlers of Kafka requests share.

#include <any>

#include "cluster/broker/control/controller_link.h"
#include "cluster/broker/kafka/recent_refusals.h"
#include "cluster/broker/kafka/request_memory.h"
#include "cluster/broker/replication/partition_table.h"
#include "cluster/log/log_store.h"
#include "cluster/loop/turns.h"
#include "cluster/replica/client_quotas.h"
#include "cluster/security/permissions.h"
#include "cluster/wire/codec.h"
#include "cluster/wire/kafka_error.h"

namespace regent {

class GroupCoordinator;
class Replication;

struct KafkaServices {
  BrokerContext& context;
  Replication& replication;
  PartitionTable& table;
  ControllerLink& link;
  LogStore& logs;
  GroupCoordinator& groups;
  WallTime last_producer_time{};
  RequestMemory memory;
  QuotaAccounts quotas;
};

struct Caller {
  Principal principal;
  Role role = Role::application;
  std::string user;  ///< The SASL name, the certificate's subject, or ANONYMOUS.
  std::string host;
  const ServedListener& listener;
  Permissions permissions;
};

/// A request that is still waiting. Destroying it abandons the request.
class PendingRequest {
 public:
  virtual ~PendingRequest() = default;
};

/// One request and its response. It lives, with whatever `pending` holds, until the response is
/// sent or the client has gone. No call to its methods destroys anything.
class Exchange {
 public:
  Exchange(Bytes request_frame, wire::RequestHeader request_header, const Caller& from,
           RecentRefusals& refused, RequestMemory& memory, Deferred& on_finished)
      : frame(std::move(request_frame)),
        header(std::move(request_header)),
        caller(from),
        principal(from.principal),
        role(from.role),
        refusals(refused),
        memory_(memory),
        on_finished_(on_finished) {}

  const Permissions& permissions() const { return caller.permissions; }
  /// Permissions::allow() for what the request names, with a line in the log if it is refused.
  bool may(AclOperation operation, ResourceKind kind, std::string_view name) const;
  /// Has `amend` complete the handler's response before it is sent.
  template <class Response>
  void amend_response(std::function<void(Response&)> amend) {
    amendment_ = std::move(amend);
  }

  template <class Response>
  void respond(const Response& response) {
    if (amendment_.has_value()) {
      Response amended = response;
      std::any_cast<std::function<void(Response&)>>(std::exchange(amendment_, {}))(amended);
      return respond(amended);
    }
    respond_with(wire::encode_response(response, header.version, header.correlation_id));
  }
  /// `records` hold the response's record data, which is then not copied.
  template <class Response>
  void respond(const Response& response, std::vector<Bytes> records) {
    finish(Outcome::respond, wire::encode_response(response, header.version, header.correlation_id,
                                                   std::move(records)));
  }
  void respond_with(Bytes response);
  /// If there were errors to add, closing the connection is the only way to tell of them.
  void stay_silent() { finish(amendment_.has_value() ? Outcome::hang_up : Outcome::silent, {}); }
  void hang_up() { finish(Outcome::hang_up, {}); }
  bool is_finished() const { return outcome_ != Outcome::waiting; }
  /// Counts the request's bytes now, and its answer's bytes and delay when that is sent.
  void count_in(RequestCounters& counters, Instant now) {
    counters.received_bytes += std::ssize(frame);
    counters_ = &counters;
    arrived_ = now;
  }
  /// Keeps the frame, and makes the connection's later requests wait, until end_work().
  /// `decoded_bytes` is what the handler holds meanwhile.
  void keep_working(std::size_t decoded_bytes);
  void end_work();
  /// Calls `step` for each number below `count`, over as many turns of `loop` as that takes, and
  /// then `done`. The connection's later requests wait meanwhile. `item_bytes` estimates the memory
  /// for each, with its part of the response.
  void work_in_turns(EventLoop& loop, std::size_t count, Callback<std::size_t> step, Task done,
                     std::size_t item_bytes = usual_item_bytes);
  static constexpr std::size_t usual_item_bytes = 300;

  Bytes frame;  ///< Freed when the handler returns, unless it calls keep_working().
  const wire::RequestHeader header;
  const Caller& caller;
  const Principal& principal;
  const Role role;
  RecentRefusals& refusals;        ///< Shared by all the connection's requests.
  std::optional<ByteQuota> quota;  ///< Only for a produce or a fetch.
  std::unique_ptr<PendingRequest> pending;

 private:
  friend class ClientConnection;
  enum class Outcome { waiting, respond, silent, hang_up };

  void finish(Outcome outcome, std::vector<Bytes> response);

  void count_answer(Instant now) const {
    for (const Bytes& piece : response_) counters_->sent_bytes += std::ssize(piece);
    counters_->latency.add(now - arrived_);
  }

  std::any amendment_;
  RequestCounters* counters_ = nullptr;
  Instant arrived_;
  MemoryShare memory_;
  Deferred& on_finished_;
  Outcome outcome_ = Outcome::waiting;
  bool working_ = false;
  std::optional<Turns> turns_;
  std::vector<Bytes> response_;  ///< The pieces of one frame.
};

/// A request that is tried again whenever one of its partitions changes, up to a deadline.
class ParkedRequest : public PendingRequest {
 public:
  ParkedRequest(KafkaServices& services, Exchange& exchange);

 protected:
  /// Finishes the exchange if possible. With `last_chance` it must finish it.
  virtual void attempt(bool last_chance) = 0;
  /// Makes the first attempt, and waits if that did not finish it.
  void start(const std::vector<PartitionKey>& partitions, Duration longest_wait);

  /// For an attempt whose turn is over before it has finished.
  void attempt_again() { retry_.schedule(); }

  KafkaServices& services() const { return services_; }
  Exchange& exchange() const { return exchange_; }

 private:
  void attempt_if_unfinished(bool last_chance);

  KafkaServices& services_;
  Exchange& exchange_;
  std::vector<Watch> watches_;
  Deferred retry_;
  Timer deadline_;
};

/// Has `answer(item, response)` fill in the response over as many turns as it takes, and sends it.
template <class Response, class Item>
void answer_in_turns(KafkaServices& services, Exchange& exchange, std::vector<Item> items,
                     auto answer, std::size_t item_bytes = Exchange::usual_item_bytes) {
  const std::size_t count = items.size();
  const auto response = std::make_shared<Response>();
  exchange.work_in_turns(
      services.context.loop, count,
      [response, answer, all = std::move(items)](std::size_t at) { answer(all[at], *response); },
      [&exchange, response] { exchange.respond(*response); }, item_bytes);
}

/// Counts `bytes` against the request's quota, and returns its response's throttle_time_ms.
std::int32_t charge_quota(KafkaServices& services, const Exchange& exchange, std::int64_t bytes);

/// The partition if this broker leads it, or else the error to give the client.
struct LedPartition {
  Partition* partition = nullptr;
  wire::KafkaError error = wire::KafkaError::none;
  const PartitionState* state = nullptr;  ///< Set whenever the partition exists.
};
LedPartition find_led(KafkaServices& services, std::string_view topic, PartitionIndex index,
                      std::optional<LeaderEpoch> client_epoch = std::nullopt);

/// The partitions of a request's topics that exist.
template <class Named>
std::vector<PartitionKey> keys_of(const Metadata& metadata, const std::vector<Named>& topics) {
  std::vector<PartitionKey> keys;
  for (const auto& named : topics) {
    const Topic* topic = metadata.topic(named.name);
    if (topic == nullptr) continue;
    for (const auto& entry : named.partitions) keys.push_back({topic->id, entry.index});
  }
  return keys;
}

/// None if the broker lacks the caller's listener.
std::optional<wire::Node> node_of(const BrokerRecord& broker, const Caller& caller);
/// Returns the partition's leader, if it has one, and adds that broker to `nodes` (KIP-951).
std::optional<wire::CurrentLeader> leader_hint(const BrokerContext& context, const Caller& caller,
                                               const PartitionState& state,
                                               std::vector<wire::Node>& nodes);
/// The error that Kafka lists with a partition whose leader the caller cannot be sent to.
wire::KafkaError leader_error(const Metadata& metadata, const Caller& caller,
                              const PartitionState& state);
BrokerList offline_replicas(const Metadata& metadata, const PartitionState& state);
/// Whether the partition's leader seems to have died, so that an election is about to replace it.
bool has_doubtful_leader(const BrokerContext& context, const PartitionState& state);
/// The controller id for clients. With no controller it is this broker, as any forwards requests.
BrokerId advertised_controller(const KafkaServices& services);

}  // namespace regent
