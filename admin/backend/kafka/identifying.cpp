// Which release of Kafka a cluster is, or which one a rehearsal stands for.

#include "admin/backend/kafka/session.h"
#include "cluster/base/json.h"
#include "cluster/wire/elect_leaders.h"
#include "cluster/wire/produce.h"

namespace regent {
namespace {

Result<KafkaTraits> ask_traits(KafkaClient& client) {
  REGENT_ASSIGN(offered, client.ask_any(wire::ApiVersionsRequest{"regent", REGENT_VERSION}));
  KafkaVersions versions{
      .produce = client.version_of(wire::produce_api).value_or(0),
      .serves_elect_leaders = client.version_of(wire::elect_leaders_api).has_value()};
  for (const auto& feature : offered.supported_features) {
    if (feature.name == "metadata.version") versions.supported_level = feature.max_level;
  }
  for (const auto& feature : offered.finalized_features) {
    if (feature.name == "metadata.version") versions.finalized_level = feature.level;
    if (feature.name == "eligible.leader.replicas.version") {
      versions.eligible_replicas_level = feature.level;
    }
  }
  return kafka_traits_of(versions, client.cluster_id());
}

/// Returns whether this is a rehearsal broker, and if so adopts the imitated cluster's traits.
Result<bool> adopt_rehearsed(BrokerRecord& broker, Snapshot& snapshot) {
  const auto described = broker.file_configs.find(std::string(rehearsed_kafka_key));
  if (described == broker.file_configs.end()) return false;
  REGENT_ASSIGN(json, parse_json(described->second));
  REGENT_ASSIGN(original, json_as<RehearsedKafka>(json));
  broker.log_dirs = original.log_dirs;
  snapshot.kafka = original.traits;
  snapshot.kraft = original.kraft;
  if (original.kraft && !snapshot.stale) snapshot.controller = original.kraft_leader;
  return true;
}

}  // namespace

Status identify_kafka(KafkaSession& session, Snapshot& snapshot) {
  for (auto& entry : snapshot.metadata.brokers) {
    REGENT_ASSIGN(adopted, adopt_rehearsed(entry.second, snapshot));
    session.is_rehearsal = session.is_rehearsal || adopted;
  }
  if (!session.is_rehearsal) {
    if (!session.traits) {
      REGENT_ASSIGN(traits, ask_traits(session.client()));
      session.traits = std::move(traits);
    }
    snapshot.kafka = *session.traits;
  }
  if (const auto caveat = KafkaRules(snapshot).caveat()) session.warn(*caveat);
  return {};
}

}  // namespace regent
