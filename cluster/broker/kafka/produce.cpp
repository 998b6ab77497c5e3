#include <algorithm>

#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/hold.h"
#include "cluster/broker/kafka/repeats.h"
#include "cluster/model/topic_name.h"
#include "cluster/records/compression.h"

namespace regent {
namespace {

using wire::KafkaError;

/// A few kilobytes can decompress to a batch's limit, which blocks the loop. So a connection that
/// has decompressed this much since the last tick is told to retry: a cap of 640 MiB a second.
constexpr std::int64_t most_decompressed_in_a_tick = 64 * mebibyte;

/// A partition's first record makes its folder, so fewer appends fill a turn than other items do.
constexpr int appends_in_a_turn = 128;
/// The estimated memory for each partition of a pending request, including its response.
constexpr std::size_t entry_bytes = 300;
/// Every follower fetch wakes the request, so a wake-up checks only this many unfinished waits.
constexpr int most_unsettled_looked_at = 128;

KafkaError append_error(ErrorCode code) {
  switch (code) {
    case ErrorCode::corrupt:
      return KafkaError::corrupt_message;
    case ErrorCode::invalid_record:
      return KafkaError::invalid_record;
    case ErrorCode::invalid_timestamp:
      return KafkaError::invalid_timestamp;
    case ErrorCode::record_too_large:
      return KafkaError::message_too_large;
    case ErrorCode::out_of_order_sequence:
      return KafkaError::out_of_order_sequence_number;
    case ErrorCode::stale_producer_epoch:
      return KafkaError::invalid_producer_epoch;
    default:
      return KafkaError::kafka_storage_error;
  }
}

/// Appends in order, then waits until each batch is as safe as `acks` asks.
class PendingProduce : public ParkedRequest {
 public:
  PendingProduce(KafkaServices& services, Exchange& exchange, wire::ProduceRequest request)
      : ParkedRequest(services, exchange), request_(std::move(request)) {}

  void run() {
    exchange().refusals.next_request();
    response_.throttle_time_ms = charge_quota(services(), exchange(), std::ssize(exchange().frame));
    for (const auto& topic : request_.topics) {
      // Reserve now, since waits_ holds pointers into the response.
      response_.topics.emplace_back(wire::ProduceResponse::Topic{topic.name})
          .partitions.reserve(topic.partitions.size());
      decoded_bytes_ += 2 * topic.name.size() + entry_bytes * (1 + topic.partitions.size());
    }
    append_some();
  }

 private:
  using Answer = wire::ProduceResponse::Partition;
  struct Wait {
    PartitionKey partition;
    LeaderEpoch tenure{};
    Offset end_offset = 0;
    Answer* answer = nullptr;
    KafkaError verdict = KafkaError::none;  ///< Sent once end_offset is as safe as `acks` asks.
  };

  void append_some() {
    EventLoop& loop = services().context.loop;
    Turn turn(loop, Turn::usual_length, appends_in_a_turn);
    for (bool must_yield = false; next_topic_ < request_.topics.size(); ++next_topic_) {
      const auto& topic = request_.topics[next_topic_];
      auto& answers = response_.topics[next_topic_].partitions;
      while (answers.size() < topic.partitions.size()) {
        if (must_yield) {
          exchange().keep_working(decoded_bytes_);
          return loop.post(lifetime_.guard([this] { append_some(); }));
        }
        const auto& sent = topic.partitions[answers.size()];
        if (is_taking_over(topic.name, sent.index)) {
          exchange().keep_working(decoded_bytes_);
          return hold_.look_again(loop, [this] { append_some(); });
        }
        append(topic.name, sent, answers.emplace_back(Answer{.index = sent.index}));
        must_yield = turn.is_over();
      }
    }
    exchange().end_work();
    await_safety();
  }

  /// Whether this broker is about to lead, or may be. Waiting for that beats a client's back-off.
  bool is_taking_over(const std::string& name, PartitionIndex index) const {
    const BrokerContext& context = services().context;
    const Topic* topic = context.metadata.topic(name);
    if (topic == nullptr || index < 0 || index >= std::ssize(topic->partitions)) return false;
    const PartitionState& state = topic->partitions[index];
    if (state.leader != context.self()) {
      return contains(state.isr, context.self()) && has_doubtful_leader(context, state);
    }
    const Partition* partition = services().table.find({topic->id, index});
    if (partition != nullptr && partition->is_in_handover()) return true;
    return services().link.is_applying() &&
           (partition == nullptr || partition->state().leader_epoch != state.leader_epoch);
  }

  void await_safety() {
    named_ = {};
    request_.topics.clear();
    if (request_.acks == 0) {
      // Closing is the only way to tell such a producer to look for the leader again.
      return failed_ ? exchange().hang_up() : exchange().stay_silent();
    }
    std::vector<PartitionKey> keys;
    keys.reserve(waits_.size());
    for (const Wait& wait : waits_) keys.push_back(wait.partition);
    start(keys, Duration{request_.timeout_ms});
  }

  void append(const std::string& topic, const wire::ProduceRequest::Partition& sent,
              Answer& answer) {
    if (request_.acks != 0 && request_.acks != 1 && request_.acks != wire::acks_all) {
      return refuse(answer, KafkaError::invalid_required_acks, nullptr);
    }
    if (topic == offsets_topic) return refuse(answer, KafkaError::invalid_topic_exception, nullptr);
    if (named_.is_repeat(topic, sent.index)) {
      answer.error_message = "a request may hold only one batch for a partition";
      return refuse(answer, KafkaError::invalid_record, nullptr);
    }
    const LedPartition led = find_led(services(), topic, sent.index);
    const auto refuse_for_now = [&](KafkaError error) {
      exchange().refusals.note({topic, sent.index}, error);
      refuse(answer, error, led.state);
    };
    if (led.partition == nullptr) return refuse_for_now(led.error);
    if (request_.acks == wire::acks_all && led.state->under_min_isr()) {
      answer.error_message = fmt::format("The ISR is {}, and min.insync.replicas is {}.",
                                         to_string(led.state->isr), led.state->min_isr);
      return refuse_for_now(KafkaError::not_enough_replicas);
    }
    std::int64_t& decompressed = exchange().refusals.decompressed_in(services().context.awake);
    if (decompressed >= most_decompressed_in_a_tick) {
      answer.error_message =
          "This connection's batches decompressed to over 64 MiB within 100 ms; send it again.";
      return refuse_for_now(KafkaError::request_timed_out);
    }
    const std::int64_t decompressed_before = bytes_decompressed_so_far();
    const bool leader_is_new =
        exchange().refusals.meets_new_leader(led.partition->key(), *led.partition->tenure());
    // The batch lies in the exchange's own frame, where the log stamps it.
    const auto appended =
        led.partition->append({const_cast<char*>(sent.records.data()), sent.records.size()});
    decompressed += bytes_decompressed_so_far() - decompressed_before;
    if (!appended) {
      answer.error_message = appended.error().message;
      const KafkaError error = append_error(appended.error().code);
      if (error == KafkaError::kafka_storage_error) return refuse_for_now(error);
      if (error != KafkaError::out_of_order_sequence_number) return refuse(answer, error, nullptr);
      // A client that changes leader may let new batches overtake the ones it has to send again.
      if (leader_is_new) return refuse_for_now(KafkaError::not_leader_or_follower);
      return refuse_gap({topic, sent.index}, led, answer);
    }
    answer.base_offset = appended->first_offset;
    answer.log_start_offset = led.partition->log().start_offset();
    if (appended->log_append_time) {
      answer.log_append_time_ms = appended->log_append_time->time_since_epoch().count();
    }
    waits_.push_back(
        {led.partition->key(), *led.partition->tenure(), appended->end_offset, &answer});
  }

  /// OUT_OF_ORDER_SEQUENCE_NUMBER can be fatal to a producer, so it is sent only when certain.
  void refuse_gap(const TopicPartition& name, const LedPartition& led, Answer& answer) {
    if (const auto earlier = exchange().refusals.of(name)) {
      return refuse(answer, *earlier, led.state);
    }
    // The missing batches may be with a successor that this broker has not heard of. A deposed
    // leader is out of touch, or cannot commit what it has appended.
    if (!services().link.is_in_touch()) {
      return refuse(answer, KafkaError::not_leader_or_follower, nullptr);
    }
    waits_.push_back({led.partition->key(), *led.partition->tenure(),
                      led.partition->log().end_offset(), &answer,
                      KafkaError::out_of_order_sequence_number});
  }

  void attempt(bool last_chance) override {
    int unsettled = 0;
    std::erase_if(waits_, [&](const Wait& wait) {
      if (unsettled == most_unsettled_looked_at) return false;
      const std::optional<KafkaError> error = outcome(wait, last_chance);
      if (error && *error != KafkaError::none) {
        refuse(*wait.answer, *error, services().context.metadata.partition(wait.partition));
      }
      if (!error) ++unsettled;
      return error.has_value();
    });
    if (waits_.empty()) exchange().respond(response_);
  }

  std::optional<KafkaError> outcome(const Wait& wait, bool last_chance) const {
    Partition* partition = services().table.find(wait.partition);
    // After a break in leadership, what lies at that offset may be someone else's record.
    if (partition == nullptr || partition->tenure() != wait.tenure) {
      return KafkaError::not_leader_or_follower;
    }
    const bool all = request_.acks == wire::acks_all;
    if ((all ? partition->log().high_watermark() : partition->durable_end()) >= wait.end_offset) {
      return wait.verdict;
    }
    if (all && partition->state().under_min_isr()) {
      return KafkaError::not_enough_replicas_after_append;
    }
    return last_chance ? std::optional(KafkaError::request_timed_out) : std::nullopt;
  }

  void refuse(Answer& answer, KafkaError error, const PartitionState* state) {
    failed_ = true;
    answer.error = error;
    answer.base_offset = answer.log_append_time_ms = -1;
    if (error == KafkaError::not_leader_or_follower && state != nullptr &&
        state->leader != services().context.self()) {
      answer.current_leader =
          leader_hint(services().context, exchange().caller, *state, response_.node_endpoints);
    }
  }

  wire::ProduceRequest request_;
  std::size_t decoded_bytes_ = 0;
  std::size_t next_topic_ = 0;
  NamedPartitions named_;
  bool failed_ = false;
  wire::ProduceResponse response_;
  std::vector<Wait> waits_;
  Hold hold_;
  Lifetime lifetime_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::ProduceRequest& request) {
  auto produce = std::make_unique<PendingProduce>(services, exchange, request);
  produce->run();
  exchange.pending = std::move(produce);
}

}  // namespace regent
