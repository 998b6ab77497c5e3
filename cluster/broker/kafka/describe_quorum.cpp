#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/error_reply.h"
#include "cluster/broker/peer_query.h"

namespace regent {
namespace {

using QuorumAnswer = wire::DescribeQuorumResponse::Partition;

QuorumAnswer answer_from(const QuorumStatus& quorum, WallTime now) {
  QuorumAnswer answer{.leader = quorum.leader,
                      .leader_epoch = static_cast<std::int32_t>(quorum.term),
                      .high_watermark = quorum.committed};
  if (!quorum.leader) answer.error = wire::KafkaError::not_leader_or_follower;
  for (const VoterStatus& voter : quorum.voters) {
    auto& list = voter.state == VoterState::joining ? answer.observers : answer.voters;
    auto& replica = list.emplace_back(wire::DescribeQuorumResponse::Replica{voter.broker});
    const auto lag = voter.broker == quorum.leader ? 0 : voter.lag;
    if (!lag) continue;
    replica.end_offset = std::max<Offset>(quorum.committed - *lag, 0);
    replica.last_fetch_ms = (now - voter.silent_ms.value_or(0ms)).time_since_epoch().count();
    if (*lag == 0) replica.last_caught_up_ms = replica.last_fetch_ms;
  }
  return answer;
}

/// The embedded store has one copy, which only the controller writes.
QuorumStatus lone_voter(const KafkaServices& services) {
  QuorumStatus quorum{.leader = services.link.controller(),
                      .term = raw(services.link.seat().epoch),
                      .committed = services.context.metadata.cluster.revision};
  if (quorum.leader) quorum.voters = {{*quorum.leader}};
  return quorum;
}

/// Only the quorum's leader knows how far each voter is, so another broker asks it.
class PendingQuorum : public PendingRequest {
 public:
  PendingQuorum(KafkaServices& services, Exchange& exchange)
      : services_(services), exchange_(exchange) {
    BrokerContext& context = services.context;
    const QuorumStatus own = context.store.health().quorum.value_or(lone_voter(services));
    const BrokerRecord* leader = own.leader ? context.metadata.broker(*own.leader) : nullptr;
    if (leader == nullptr || leader->id == context.self() || context.store.quorum() == nullptr) {
      respond(own);
      return;
    }
    const auto on_answer = [this, own](const std::optional<BrokerStatus>& status) {
      respond(status && status->store.quorum ? *status->store.quorum : own);
    };
    asking_ = peer::query<BrokerStatus>(context.network, leader->endpoint,
                                        peer::StatusQuery{context.metadata.cluster.id, TopicId{}},
                                        on_answer);
    deadline_ = context.loop.after(1s, [this, own] { respond(own); });
  }

 private:
  void respond(const QuorumStatus& quorum) {
    if (exchange_.is_finished()) return;
    const QuorumAnswer answer = answer_from(quorum, services_.context.loop.wall_time());
    exchange_.respond(wire::DescribeQuorumResponse{
        .topics = {{std::string(wire::kraft_metadata_topic), {answer}}}});
  }

  KafkaServices& services_;
  Exchange& exchange_;
  std::unique_ptr<Connection> asking_;
  Timer deadline_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeQuorumRequest& request) {
  const bool asks_for_the_log =
      request.topics.size() == 1 && request.topics[0].name == wire::kraft_metadata_topic &&
      request.topics[0].partitions.size() == 1 && request.topics[0].partitions[0].index == 0;
  if (!asks_for_the_log) {
    wire::DescribeQuorumResponse refusal =
        ErrorReply(wire::KafkaError::unknown_topic_or_partition, "").answer(request);
    refusal.error = wire::KafkaError::none;
    return exchange.respond(refusal);
  }
  exchange.pending = std::make_unique<PendingQuorum>(services, exchange);
}

}  // namespace regent
