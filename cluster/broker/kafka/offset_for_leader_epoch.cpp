#include "cluster/broker/kafka/handlers.h"

namespace regent {

void handle(KafkaServices& services, Exchange& exchange,
            const wire::OffsetForLeaderEpochRequest& request) {
  using Response = wire::OffsetForLeaderEpochResponse;
  Response response;
  for (const auto& topic : request.topics) {
    auto& answers = response.topics.emplace_back(Response::Topic{topic.name});
    for (const auto& wanted : topic.partitions) {
      const LedPartition led =
          find_led(services, topic.name, wanted.index, wanted.current_leader_epoch);
      auto& answer = answers.partitions.emplace_back(Response::Partition{led.error, wanted.index});
      const bool known = led.partition != nullptr && raw(wanted.leader_epoch) >= 0 &&
                         wanted.leader_epoch <= led.state->leader_epoch;
      // A deposed leader must not make the consumer reset: it may have read from the new one.
      if (led.partition != nullptr && !services.link.is_in_touch() &&
          (!known || (wanted.leader_epoch < led.state->leader_epoch &&
                      led.partition->may_have_longer_replica()))) {
        answer.error = wire::KafkaError::not_leader_or_follower;
        continue;
      }
      if (!known) continue;
      const EpochEnd end = led.partition->log().end_of_epoch(wanted.leader_epoch);
      const bool current = wanted.leader_epoch == led.state->leader_epoch;
      answer.leader_epoch = current ? wanted.leader_epoch : end.epoch.value_or(wanted.leader_epoch);
      answer.end_offset = end.end_offset;
    }
  }
  exchange.respond(response);
}

}  // namespace regent
