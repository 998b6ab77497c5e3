#include <algorithm>

#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

/// Kafka's fetch.max.bytes.
constexpr std::int64_t most_fetched_bytes = 55 * mebibyte;
/// Opening thousands of logs takes long however little they hold. The rest is for the next fetch.
constexpr Duration longest_reading = 100ms;

/// Every append to any of its partitions makes a waiting fetch start over. So a costly fetch pauses
/// between attempts, for several times as long as an attempt takes.
Duration rest_after(std::size_t partitions, std::size_t record_bytes) {
  constexpr std::size_t partitions_a_millisecond = 500;
  constexpr std::size_t bytes_a_millisecond = 256 * kibibyte;
  return Duration(partitions / partitions_a_millisecond + record_bytes / bytes_a_millisecond);
}

/// A consumer's fetch, which waits for min_bytes below the high watermark. Fetch sessions are
/// declined, so every response lists every partition.
class PendingFetch : public ParkedRequest {
 public:
  PendingFetch(KafkaServices& services, Exchange& exchange, wire::FetchRequest request)
      : ParkedRequest(services, exchange), request_(std::move(request)) {}

  void run() {
    if (const auto& quota = exchange().quota) {
      // A larger response would be followed by a pause long enough for the client to time out.
      const double in_a_second = std::min<double>(quota->bytes_per_second, request_.max_bytes);
      request_.max_bytes = static_cast<std::int32_t>(in_a_second);
      // Whole batches may fill little more than half of that.
      request_.min_bytes = std::min(request_.min_bytes, request_.max_bytes / 2 + 1);
    }
    NamedPartitions named;
    for (auto& topic : request_.topics) {
      if (const Topic* known = by_id() ? services().context.metadata.topic(topic.id) : nullptr) {
        topic.name = known->name;
      }
      if (topic.name.empty()) continue;
      std::erase_if(topic.partitions,
                    [&](const auto& wanted) { return named.is_repeat(topic.name, wanted.index); });
    }
    start(keys_of(services().context.metadata, request_.topics), Duration{request_.max_wait_ms});
  }

 private:
  using KafkaError = wire::KafkaError;
  using Answer = wire::FetchResponse::Partition;

  bool by_id() const { return exchange().header.version >= wire::first_fetch_by_id; }

  /// Asked at every attempt, so that a waiting fetch gets nothing written after its ACL was
  /// removed.
  bool may_read(const std::string& topic) const {
    if (request_.replica_id >= 0) {
      return exchange().may(AclOperation::cluster_action, ResourceKind::cluster, cluster_resource);
    }
    const bool is_unknown_id = by_id() && topic.empty();
    return is_unknown_id || exchange().may(AclOperation::read, ResourceKind::topic, topic);
  }

  void rest(Duration span) {
    resting_ = span > 0ms;
    if (!resting_) return;
    end_of_rest_ = services().context.loop.after(span, [this] {
      resting_ = false;
      if (std::exchange(woken_in_rest_, false) && !exchange().is_finished()) attempt(false);
    });
  }

  void attempt(bool last_chance) override {
    if (resting_ && !last_chance) {
      woken_in_rest_ = true;
      return;
    }
    wire::FetchResponse response;
    std::vector<Bytes> records;
    std::int64_t taken = 0;
    bool urgent = last_chance;
    Turn turn(services().context.loop, longest_reading);
    may_read_more_ = true;
    for (const auto& topic : request_.topics) {
      auto& answers =
          response.topics.emplace_back(wire::FetchResponse::Topic{topic.name, {}, topic.id});
      const bool permitted = may_read(topic.name);
      for (const auto& wanted : topic.partitions) {
        Bytes& fetched = records.emplace_back();
        const Answer& answer = answers.partitions.emplace_back(
            !permitted ? Answer{wanted.index, KafkaError::topic_authorization_failed}
                       : read(topic, wanted, taken, fetched, response.node_endpoints));
        taken += std::ssize(records.back());
        if (!fetched.empty() && turn.is_over()) may_read_more_ = false;
        urgent =
            urgent || !may_read_more_ || answer.error != KafkaError::none || answer.diverging_epoch;
      }
    }
    if (!urgent && taken < request_.min_bytes) return rest(rest_after(records.size(), taken));

    response.throttle_time_ms = charge_quota(services(), exchange(), taken);
    auto placed = records.begin();
    for (auto& topic : response.topics) {
      for (Answer& answer : topic.partitions) answer.records = *placed++;
    }
    exchange().respond(response, std::move(records));
  }

  /// `taken` is the bytes that earlier partitions have already put in the response.
  Answer read(const wire::FetchRequest::Topic& topic, const wire::FetchRequest::Partition& wanted,
              std::int64_t taken, Bytes& records, std::vector<wire::Node>& hinted) const {
    const BrokerContext& context = services().context;
    Answer answer{.index = wanted.index};
    if (by_id() && context.own_record() != nullptr) {
      // While this waited, the name may have passed to another topic.
      const Topic* named = context.metadata.topic(topic.name);
      if (named == nullptr || named->id != topic.id)
        return {wanted.index, KafkaError::unknown_topic_id};
    }
    const LedPartition led =
        find_led(services(), topic.name, wanted.index, wanted.current_leader_epoch);
    if (led.partition == nullptr) {
      answer.error = led.error;
      const bool has_moved = led.error == KafkaError::fenced_leader_epoch ||
                             (led.error == KafkaError::not_leader_or_follower &&
                              led.state != nullptr && led.state->leader != context.self());
      // Before version 16 a hint has no address, and consumers do not expect one.
      if (has_moved && exchange().header.version >= wire::first_fetch_with_hints) {
        answer.current_leader = leader_hint(context, exchange().caller, *led.state, hinted);
      }
      return answer;
    }
    Log& log = led.partition->log();
    answer.high_watermark = answer.last_stable_offset = log.high_watermark();
    answer.log_start_offset = log.start_offset();
    // A deposed leader must not make the consumer reset: the new leader may have those records.
    const auto ours = led.partition->divergence({wanted.last_fetched_epoch, wanted.fetch_offset});
    const bool is_ahead = wanted.fetch_offset > log.end_offset() ||
                          wanted.last_fetched_epoch > led.state->leader_epoch ||
                          (ours && led.partition->may_have_longer_replica());
    if (is_ahead && !services().link.is_in_touch()) {
      answer.error = KafkaError::not_leader_or_follower;
      return answer;
    }
    if (ours) {
      answer.diverging_epoch = {ours->last_epoch, ours->end_offset};
      return answer;
    }
    // An offset above the high watermark is in range: an earlier leader may have exposed it.
    if (wanted.fetch_offset < log.start_offset() || wanted.fetch_offset > log.end_offset()) {
      answer.error = KafkaError::offset_out_of_range;
      return answer;
    }
    if (wanted.fetch_offset >= log.high_watermark() || !may_read_more_) return answer;

    const std::int64_t room =
        std::min<std::int64_t>({request_.max_bytes, most_fetched_bytes,
                                static_cast<std::int64_t>(services().memory.room_for_records())}) -
        taken;
    const auto limit = std::max<std::int64_t>(std::min<std::int64_t>(wanted.max_bytes, room), 0);
    if (!log.read(wanted.fetch_offset, log.high_watermark(), limit, taken == 0, records)) {
      Bytes().swap(records);
      answer.error = KafkaError::kafka_storage_error;
    }
    return answer;
  }

  wire::FetchRequest request_;
  bool may_read_more_ = true;
  bool resting_ = false;
  bool woken_in_rest_ = false;
  Timer end_of_rest_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::FetchRequest& request) {
  if (request.session_id != 0 && request.session_epoch > 0) {
    return exchange.respond(
        wire::FetchResponse{.error = wire::KafkaError::fetch_session_id_not_found});
  }
  auto fetch = std::make_unique<PendingFetch>(services, exchange, request);
  fetch->run();
  exchange.pending = std::move(fetch);
}

}  // namespace regent
