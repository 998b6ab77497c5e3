#include "admin/kafka/errors.h"

#include <algorithm>

#include "cluster/base/ids.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

struct ErrorTranslation {
  wire::KafkaError error;
  ErrorCode code;
  std::string_view words;
  bool retriable = false;
};

using Code = ErrorCode;
using Kafka = wire::KafkaError;

constexpr ErrorTranslation meanings[] = {
    {Kafka::topic_authorization_failed, Code::not_authorized,
     "permission denied by the topic's ACLs"},
    {Kafka::group_authorization_failed, Code::not_authorized,
     "permission denied by the group's ACLs"},
    {Kafka::cluster_authorization_failed, Code::not_authorized,
     "permission denied by the cluster's ACLs"},
    {Kafka::transactional_id_authorization_failed, Code::not_authorized,
     "permission denied by the transactional id's ACLs"},
    {Kafka::policy_violation, Code::not_authorized, "a policy of the cluster forbids it"},
    {Kafka::topic_deletion_disabled, Code::unsafe, "the brokers have delete.topic.enable=false"},

    {Kafka::unknown_topic_or_partition, Code::unknown_topic, "there is no such topic or partition"},
    {Kafka::unknown_topic_id, Code::unknown_topic, "no topic has that id any more"},
    {Kafka::broker_id_not_registered, Code::unknown_broker, "there is no such broker"},
    {Kafka::group_id_not_found, Code::unknown_group, "there is no such group"},
    {Kafka::topic_already_exists, Code::topic_exists, "the topic exists already"},
    {Kafka::invalid_topic_exception, Code::invalid_topic, "that is not a valid topic name"},
    {Kafka::invalid_partitions, Code::invalid_partitions, "the number of partitions is not valid"},
    {Kafka::invalid_replication_factor, Code::invalid_replication_factor,
     "the replication factor is not valid"},
    {Kafka::invalid_replica_assignment, Code::invalid_assignment, "the replicas are not valid"},
    {Kafka::invalid_config, Code::invalid_config, "a setting is not valid"},
    {Kafka::invalid_request, Code::invalid_usage, "the broker finds the request invalid"},
    {Kafka::invalid_group_id, Code::invalid_usage, "that is not a valid group id"},
    {Kafka::offset_out_of_range, Code::offset_out_of_range, "the offset is outside the log"},
    {Kafka::unsupported_version, Code::unsupported, "the cluster's version cannot do it"},

    {Kafka::security_disabled, Code::unsupported, "the cluster has no authorizer"},
    {Kafka::resource_not_found, Code::not_found, "it does not exist"},
    {Kafka::unacceptable_credential, Code::invalid_input, "the credential is not valid"},

    {Kafka::non_empty_group, Code::unsafe, "the group has active members"},
    {Kafka::unknown_member_id, Code::unsafe, "the group has active members"},
    {Kafka::rebalance_in_progress, Code::unsafe, "the group is rebalancing"},
    {Kafka::group_subscribed_to_topic, Code::unsafe, "the group is consuming that topic"},
    {Kafka::reassignment_in_progress, Code::reassignment_in_progress,
     "its partitions are being reassigned"},
    {Kafka::no_reassignment_in_progress, Code::not_found, "it is not being reassigned"},
    {Kafka::preferred_leader_not_available, Code::failed,
     "the preferred replica is down or out of sync"},
    {Kafka::eligible_leaders_not_available, Code::failed, "none of its replicas is up"},
    {Kafka::invalid_producer_epoch, Code::unsafe, "a later producer has written there since"},
    {Kafka::transaction_coordinator_fenced, Code::unsafe, "a coordinator has written there since"},
    {Kafka::not_enough_replicas, Code::failed, "the partition is under min ISR"},
    {Kafka::invalid_regular_expression, Code::invalid_usage, "that is not a regular expression"},
    {Kafka::kafka_storage_error, Code::io_error, "the log directory has failed"},
    {Kafka::log_dir_not_found, Code::not_found, "the broker has no such log directory"},

    {Kafka::not_controller, Code::no_controller, "the controller has moved", true},
    {Kafka::request_timed_out, Code::timed_out, "the broker gave up waiting", true},
    {Kafka::throttling_quota_exceeded, Code::timed_out, "this client's quota is used up", true},
    {Kafka::broker_not_available, Code::broker_down, "the broker is not available", true},
    {Kafka::leader_not_available, Code::failed, "the partition has no leader", true},
    {Kafka::not_leader_or_follower, Code::failed, "the partition's leader has moved", true},
    {Kafka::fenced_leader_epoch, Code::failed, "the partition's leader has moved", true},
    {Kafka::unknown_leader_epoch, Code::failed, "the leader is still taking over", true},
    {Kafka::offset_not_available, Code::failed, "the leader is still taking over", true},
    {Kafka::replica_not_available, Code::failed, "the replica is not available", true},
    {Kafka::not_coordinator, Code::failed, "the group's coordinator has moved", true},
    {Kafka::coordinator_not_available, Code::failed, "the group has no coordinator", true},
    {Kafka::coordinator_load_in_progress, Code::failed, "the coordinator is still loading", true},
    {Kafka::concurrent_transactions, Code::failed, "its transaction is still being ended", true},
    {Kafka::unknown_server_error, Code::failed, "the broker failed, and its log says why"}};

const ErrorTranslation* meaning_of(wire::KafkaError error) {
  const auto* found = std::ranges::find(meanings, error, &ErrorTranslation::error);
  return found == std::end(meanings) ? nullptr : found;
}

}  // namespace

Error kafka_failure(wire::KafkaError error, std::string_view action,
                    const std::optional<std::string>& detail) {
  const ErrorTranslation* meaning = meaning_of(error);
  const std::string words = meaning != nullptr ? std::string(meaning->words)
                                               : fmt::format("Kafka's error {}", raw(error));
  const std::string_view said = detail ? trim(*detail) : "";
  return fail(meaning != nullptr ? meaning->code : ErrorCode::failed, "cannot {}: {}{}", action,
              words, said.empty() ? "" : fmt::format(" (the broker says: {})", printable(said)));
}

Status kafka_status(wire::KafkaError error, std::string_view action,
                    const std::optional<std::string>& detail) {
  return error == wire::KafkaError::none ? Status() : kafka_failure(error, action, detail);
}

bool is_retriable(wire::KafkaError error) {
  const ErrorTranslation* meaning = meaning_of(error);
  return meaning != nullptr && meaning->retriable;
}

}  // namespace regent
