#include "cluster/base/logging.h"
#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/repeats.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Moves each log's start at once, then waits until every in-sync replica has too, so that no
/// failover brings the records back.
class PendingDeletion : public ParkedRequest {
 public:
  using ParkedRequest::ParkedRequest;

  void run(const wire::DeleteRecordsRequest& request) {
    response_.topics.reserve(request.topics.size());  // No reallocation: waits point into it.
    NamedPartitions named;
    for (const auto& topic : request.topics) {
      auto& answers = response_.topics.emplace_back(wire::DeleteRecordsResponse::Topic{topic.name});
      answers.partitions.reserve(topic.partitions.size());
      for (const auto& wanted : topic.partitions) {
        Answer& answer = answers.partitions.emplace_back(Answer{wanted.index});
        if (named.is_repeat(topic.name, wanted.index)) {
          answer.error = KafkaError::invalid_request;
        } else {
          asked_.push_back({&answers.name, wanted.offset, &answer});
        }
      }
    }
    exchange().work_in_turns(
        services().context.loop, asked_.size(),
        [this](std::size_t at) {
          const auto& [topic, offset, answer] = asked_[at];
          answer->error = begin(*topic, offset, *answer);
        },
        [this, timeout = Duration{request.timeout_ms}] {
          std::vector<PartitionKey> keys;
          std::ranges::transform(waits_, std::back_inserter(keys), &Wait::partition);
          start(keys, timeout);
        });
  }

 private:
  using KafkaError = wire::KafkaError;
  using Answer = wire::DeleteRecordsResponse::Partition;
  struct Asked {
    const std::string* topic = nullptr;
    Offset offset = 0;
    Answer* answer = nullptr;
  };
  struct Wait {
    PartitionKey partition;
    Offset offset = 0;
    Answer* answer = nullptr;
  };

  KafkaError begin(const std::string& topic, Offset offset, Answer& answer) {
    if (topic == offsets_topic) return KafkaError::invalid_topic_exception;
    const LedPartition led = find_led(services(), topic, answer.index);
    if (led.partition == nullptr) return led.error;
    Partition& partition = *led.partition;
    if (!partition.settings().cleanup.retention) return KafkaError::policy_violation;
    const Offset watermark = partition.log().high_watermark();
    const bool everything = offset == wire::up_to_high_watermark;
    // An earlier leader may have exposed a higher high watermark.
    if ((everything || offset > watermark) && !partition.watermark_is_settled()) {
      return KafkaError::leader_not_available;
    }
    if (everything) offset = watermark;
    if (offset < 0 || offset > watermark) return KafkaError::offset_out_of_range;
    if (offset > partition.log().start_offset()) {
      log_info("{}: deleting the records below offset {} for {}", to_string(partition.name()),
               offset, exchange().principal.name);
    }
    if (!partition.delete_below(offset)) return KafkaError::kafka_storage_error;
    waits_.push_back({partition.key(), offset, &answer});
    return KafkaError::none;
  }

  void attempt(bool last_chance) override {
    std::erase_if(waits_, [&](const Wait& wait) {
      const Partition* partition = services().table.find(wait.partition);
      if (partition == nullptr || !partition->is_leader()) {
        wait.answer->error = KafkaError::not_leader_or_follower;
      } else if (partition->low_watermark() >= wait.offset) {
        wait.answer->low_watermark = partition->low_watermark();
      } else if (last_chance) {
        wait.answer->error = KafkaError::request_timed_out;
      } else {
        return false;
      }
      return true;
    });
    if (waits_.empty()) exchange().respond(response_);
  }

  wire::DeleteRecordsResponse response_;
  std::vector<Asked> asked_;
  std::vector<Wait> waits_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DeleteRecordsRequest& request) {
  auto deletion = std::make_unique<PendingDeletion>(services, exchange);
  deletion->run(request);
  exchange.pending = std::move(deletion);
}

}  // namespace regent
