#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/kafka/propagation.h"
#include "admin/snapshot/views.h"
#include "cluster/base/text.h"
#include "cluster/wire/create_partitions.h"
#include "cluster/wire/create_topics.h"
#include "cluster/wire/delete_topics.h"

namespace regent {
namespace {

using ListedTopic = wire::MetadataResponse::Topic;

/// A timeout is `outcome_unknown`: Kafka goes on with the operation after the request times out.
template <class Outcome>
Status topic_status(const Outcome& outcome, std::string_view verb, const std::string& name) {
  const std::string action = fmt::format("{} topic '{}'", verb, printable(name));
  if (outcome.error != wire::KafkaError::request_timed_out) {
    return kafka_status(outcome.error, action, outcome.error_message);
  }
  return fail(ErrorCode::outcome_unknown,
              "the controller took too long to {}, and may do so yet; check before repeating it",
              action);
}

/// Turns the layout that Regent's controller would choose into the one that Kafka chose.
Result<TopicLayout> layout_as_made(KafkaClient& client, TopicLayout layout) {
  const std::size_t count = layout.assignment.size();
  await_topics(client, {layout.topic}, [&](const ListedTopic& topic) {
    const auto is_led = [](const auto& partition) { return partition.leader.has_value(); };
    // Check only the last partition, which is new; an older one may be offline.
    const auto last = std::ranges::max_element(
        topic.partitions, {}, [](const auto& partition) { return partition.index; });
    return topic.partitions.size() >= count && is_led(*last);
  });
  layout.assignment.clear();
  REGENT_ASSIGN(listed, client.metadata(std::vector{layout.topic}));
  for (ListedTopic& topic : listed.topics) {
    layout.id = topic.id;
    std::ranges::sort(topic.partitions, {}, &wire::MetadataResponse::Partition::index);
    for (const auto& partition : topic.partitions) layout.assignment.push_back(partition.replicas);
  }
  return layout;
}

TopicLayout warned_of_example(TopicLayout layout, const std::vector<BrokerList>& given) {
  if (given.empty()) {
    layout.warnings.emplace_back("Kafka chooses the brokers itself, so these are only an example.");
  }
  return layout;
}

/// Reads only the request's own topic where that is enough, so that making many topics does not
/// take time that grows with their square. A dry run's example and a refusal's words need the
/// others.
Result<Snapshot> read_before_placing(KafkaSession& session, const auto& request) {
  if (!request.dry_run) {
    Result<Snapshot> narrow = read_before_changing(session, {.topic = request.topic});
    if (narrow ? KafkaRules(*narrow).foresee(request).ok() : is_transient(narrow.error().code)) {
      return narrow;
    }
  }
  return read_before_changing(session);
}

wire::CreateTopicsRequest::Topic creation_of(const CreateTopic& request) {
  wire::CreateTopicsRequest::Topic topic{
      .name = request.topic,
      .partitions = request.partitions.value_or(-1),
      .replication_factor = static_cast<std::int16_t>(request.replication_factor.value_or(-1))};
  for (const BrokerList& replicas : request.assignment) {
    topic.assignment.push_back({static_cast<PartitionIndex>(topic.assignment.size()), replicas});
  }
  for (const auto& [key, value] : request.configs) topic.configs.push_back({key, value});
  return topic;
}

}  // namespace

Result<TopicLayout> carry_out(KafkaSession& session, const CreateTopic& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(snapshot, read_before_placing(session, request));
  REGENT_TRY(check_value_sizes({request.configs.begin(), request.configs.end()}));
  CreateTopic checked = request;
  checked.dry_run = request.dry_run || session.is_rehearsal;
  REGENT_ASSIGN(layout, KafkaRules(snapshot).foresee(checked));
  if (checked.dry_run) {
    REGENT_TRY(check_config_keys(session, snapshot,
                                 {.name = request.topic, .set = request.configs, .dry_run = true},
                                 layout.warnings));
  }
  if (request.dry_run) return warned_of_example(std::move(layout), request.assignment);
  // Version 4 is the first that leaves the counts to the cluster's defaults.
  REGENT_ASSIGN(response, client.ask_controller(wire::CreateTopicsRequest{{creation_of(request)},
                                                                          client.timeout_ms()},
                                                {.least_version = 4}));
  for (const auto& topic : response.topics) {
    REGENT_TRY(topic_status(topic, "create", request.topic));
    if (topic.partitions > 0) layout.assignment.resize(topic.partitions);
  }
  return layout_as_made(client, std::move(layout));
}

Result<TopicLayout> carry_out(KafkaSession& session, const AddPartitions& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(snapshot, read_before_placing(session, request));
  REGENT_ASSIGN(layout, KafkaRules(snapshot).foresee(request));
  if (!has_own_id(*snapshot.metadata.topic(request.topic))) layout.id = {};
  if (request.dry_run) return warned_of_example(std::move(layout), request.assignment);
  wire::CreatePartitionsRequest::Topic growth{request.topic, request.partitions};
  if (!request.assignment.empty()) growth.assignment.emplace();
  for (const BrokerList& replicas : request.assignment) growth.assignment->push_back({replicas});
  REGENT_ASSIGN(response, client.ask_controller(
                              wire::CreatePartitionsRequest{{growth}, client.timeout_ms()}));
  for (const auto& topic : response.topics) REGENT_TRY(topic_status(topic, "grow", request.topic));
  return layout_as_made(client, std::move(layout));
}

Result<Done> carry_out(KafkaSession& session, const DeleteTopics& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(snapshot, read_before_changing(session));
  REGENT_ASSIGN(done, KafkaRules(snapshot).foresee(request));
  if (request.dry_run) return std::move(done);
  std::set<std::string> names(request.topics.begin(), request.topics.end());
  wire::DeleteTopicsRequest deletion{.names = {names.begin(), names.end()},
                                     .timeout_ms = client.timeout_ms()};
  for (const std::string& name : names) deletion.topics.push_back({name});
  REGENT_ASSIGN(response, client.ask_controller(deletion));
  std::optional<Error> failure;
  for (const auto& topic : response.topics) {
    const Status deleted = topic_status(topic, "delete", topic.name.value_or(""));
    if (deleted) continue;
    names.erase(topic.name.value_or(""));
    if (!failure) failure = deleted.error();
  }
  await_topics(client, names, [](const ListedTopic& topic) { return topic.partitions.empty(); });
  if (!failure) return std::move(done);
  if (names.empty()) return *failure;
  return fail(ErrorCode::failed, "{}. Kafka takes each topic by itself, and did delete {}",
              failure->message, printable(join_some({names.begin(), names.end()}, 20)));
}

}  // namespace regent
