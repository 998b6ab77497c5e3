#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

/// How long a search by time may wait for its segments to be verified; the client then retries.
constexpr Duration longest_time_search = 10s;

class PendingListOffsets : public ParkedRequest {
 public:
  PendingListOffsets(KafkaServices& services, Exchange& exchange, wire::ListOffsetsRequest request)
      : ParkedRequest(services, exchange), request_(std::move(request)) {}

  void run() { start(keys_of(services().context.metadata, request_.topics), longest_time_search); }

 private:
  using Answer = wire::ListOffsetsResponse::Partition;

  /// Goes on from the first partition that has no answer yet.
  void attempt(bool last_chance) override {
    Turn turn(services().context.loop);
    for (; next_topic_ < request_.topics.size(); ++next_topic_) {
      const auto& topic = request_.topics[next_topic_];
      if (response_.topics.size() == next_topic_) response_.topics.push_back({topic.name});
      auto& answers = response_.topics.back().partitions;
      while (answers.size() < topic.partitions.size()) {
        const auto& wanted = topic.partitions[answers.size()];
        const bool is_late = turn.is_over();
        if (is_late && !last_chance) return attempt_again();
        std::optional<Answer> answer = is_late ? std::nullopt : look_up(topic.name, wanted);
        if (!answer && !last_chance) return;
        if (named_.is_repeat(topic.name, wanted.index)) {
          answer = {wanted.index, wire::KafkaError::invalid_request};
        }
        answers.push_back(answer.value_or(not_available(wanted.index)));
      }
    }
    exchange().respond(response_);
  }

  Answer not_available(PartitionIndex index) const {
    constexpr wire::Version knows_offset_not_available = 5;
    return {index, exchange().header.version >= knows_offset_not_available
                       ? wire::KafkaError::offset_not_available
                       : wire::KafkaError::leader_not_available};
  }

  /// Returns none while the log is not ready to be read.
  std::optional<Answer> look_up(const std::string& topic,
                                const wire::ListOffsetsRequest::Partition& wanted) const {
    const LedPartition led = find_led(services(), topic, wanted.index, wanted.current_leader_epoch);
    if (led.partition == nullptr) return Answer{wanted.index, led.error};
    Log& log = led.partition->log();
    if (wanted.timestamp == wire::earliest_timestamp) {
      return Answer{.index = wanted.index,
                    .offset = log.start_offset(),
                    .leader_epoch = log.epoch_at(log.start_offset())};
    }
    // A new leader's high watermark may be below the last one's, and offsets must not run back.
    const bool settled = led.partition->watermark_is_settled();
    if (!settled && wanted.timestamp < 0) return not_available(wanted.index);
    if (wanted.timestamp == wire::latest_timestamp) {
      return Answer{.index = wanted.index,
                    .offset = log.high_watermark(),
                    .leader_epoch = led.state->leader_epoch};
    }
    if (wanted.timestamp < wire::max_timestamp) {
      return Answer{wanted.index, wire::KafkaError::unsupported_version};
    }
    std::optional<TimedOffset> found;
    const auto searched = wanted.timestamp == wire::max_timestamp
                              ? log.find_latest_time(log.high_watermark(), found)
                              : log.find_time(wanted.timestamp, log.high_watermark(), found);
    if (!searched) return Answer{wanted.index, wire::KafkaError::kafka_storage_error};
    if (*searched == Readiness::pending) return std::nullopt;
    if (!found) return settled ? Answer{wanted.index} : not_available(wanted.index);
    return Answer{wanted.index, wire::KafkaError::none, found->timestamp, found->offset,
                  found->epoch};
  }

  const wire::ListOffsetsRequest request_;
  wire::ListOffsetsResponse response_;
  std::size_t next_topic_ = 0;
  NamedPartitions named_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::ListOffsetsRequest& request) {
  auto search = std::make_unique<PendingListOffsets>(services, exchange, request);
  search->run();
  exchange.pending = std::move(search);
}

}  // namespace regent
