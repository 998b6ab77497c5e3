#include "admin/kafka/bootstrap.h"

#include "admin/http/race.h"
#include "cluster/base/text.h"

namespace regent {

Result<GreetedBroker> greet_kafka_port(const Endpoint& endpoint, const Credentials& credentials,
                                       const std::string& cluster_id, const Deadline& deadline) {
  REGENT_ASSIGN(connection, KafkaConnection::open(endpoint, credentials, deadline));
  wire::MetadataRequest no_topics{.allow_auto_topic_creation = false};
  no_topics.topics.emplace();
  REGENT_ASSIGN(cluster, connection.ask(no_topics, deadline));
  const std::string id = cluster.cluster_id.value_or("");
  if (id.empty() || cluster.brokers.empty()) {
    return Error{ErrorCode::unreachable, "it has not joined its cluster yet"};
  }
  if (!cluster_id.empty() && id != cluster_id) {
    return fail(ErrorCode::wrong_cluster,
                "it is cluster {}, not the expected {}; nothing was changed", printable(id),
                printable(cluster_id));
  }
  return GreetedBroker{std::move(connection), std::move(cluster)};
}

Result<GreetedBroker> greet_any_kafka_port(const std::vector<Endpoint>& endpoints,
                                           const Credentials& credentials,
                                           const std::string& cluster_id, Duration timeout,
                                           const Interrupt* stop) {
  std::vector<std::string> names;
  names.reserve(endpoints.size());
  for (const Endpoint& endpoint : endpoints) names.push_back(printable(to_string(endpoint)));
  std::vector<std::optional<GreetedBroker>> answers(endpoints.size());
  const auto trial = [&](std::size_t at, const Deadline& deadline) -> Result<AnswerRank> {
    REGENT_ASSIGN(greeted, greet_kafka_port(endpoints[at], credentials, cluster_id, deadline));
    answers[at].emplace(std::move(greeted));
    return AnswerRank::full;
  };
  REGENT_ASSIGN(winner, race_addresses(names, timeout, trial, stop));
  return *std::move(answers[winner]);
}

}  // namespace regent
