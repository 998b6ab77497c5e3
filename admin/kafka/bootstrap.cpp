#include "admin/kafka/bootstrap.h"

#include "admin/http/race.h"
#include "cluster/base/text.h"

namespace regent {

Result<wire::MetadataResponse> ask_which_cluster(KafkaConnection& connection,
                                                 const Deadline& deadline) {
  wire::MetadataRequest no_topics{.allow_auto_topic_creation = false};
  no_topics.topics.emplace();
  return connection.ask(no_topics, deadline);
}

Result<GreetedBroker> greet_kafka_port(const Endpoint& endpoint, const Credentials& credentials,
                                       const std::string& cluster_id, const Deadline& deadline) {
  REGENT_ASSIGN(connection, KafkaConnection::open(endpoint, credentials, deadline));
  REGENT_ASSIGN(cluster, ask_which_cluster(connection, deadline));
  GreetedBroker greeted{std::move(connection), std::move(cluster)};
  if (!greeted.has_joined())
    return Error{ErrorCode::unreachable, "it has not joined its cluster yet"};
  const std::string& id = *greeted.cluster.cluster_id;
  if (!cluster_id.empty() && id != cluster_id) {
    return fail(ErrorCode::wrong_cluster,
                "it is cluster {}, not the expected {}; nothing was changed", printable(id),
                printable(cluster_id));
  }
  return greeted;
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
