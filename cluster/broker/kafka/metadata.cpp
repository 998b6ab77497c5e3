#include "cluster/broker/groups/coordinator.h"
#include "cluster/broker/kafka/handlers.h"
#include "cluster/broker/kafka/hold.h"
#include "cluster/broker/kafka/repeats.h"
#include "cluster/broker/replication/replication.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

using TopicAnswer = wire::MetadataResponse::Topic;

/// Topics beyond this many are reported as unknown, and are created when the client asks again.
constexpr std::size_t most_created_at_once = 100;

TopicAnswer describe_topic(const Metadata& metadata, const Caller& caller, const Topic& topic) {
  TopicAnswer answer{
      .name = topic.name, .id = topic.id, .is_internal = is_internal_topic(topic.name)};
  for (const PartitionState& state : topic.partitions) {
    const wire::KafkaError error = leader_error(metadata, caller, state);
    answer.partitions.push_back({error, static_cast<PartitionIndex>(answer.partitions.size()),
                                 error == wire::KafkaError::none ? state.leader : std::nullopt,
                                 state.leader_epoch, state.replicas, state.isr,
                                 offline_replicas(metadata, state)});
  }
  return answer;
}

wire::KafkaError creation_error(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_topic:
      return wire::KafkaError::invalid_topic_exception;
    case ErrorCode::invalid_replication_factor:
      return wire::KafkaError::invalid_replication_factor;
    default:
      return wire::KafkaError::unknown_topic_or_partition;
  }
}

/// Creates the topics that may be created on demand, then describes those asked for.
class PendingMetadata : public PendingRequest {
 public:
  PendingMetadata(KafkaServices& services, Exchange& exchange, wire::MetadataRequest request)
      : services_(services), exchange_(exchange), request_(std::move(request)) {
    const BrokerContext& context = services_.context;
    if (request_.topics) request_.topics = without_repeats(std::move(*request_.topics), key_of);
    if (request_.topics && request_.allow_auto_topic_creation &&
        context.settings.auto_create_topics) {
      for (const auto& wanted : *request_.topics) {
        if (is_by_name(wanted) && context.metadata.topic(*wanted.name) == nullptr) {
          create(*wanted.name);
        }
      }
    }
    if (creating_ == 0) await_elections();
  }

 private:
  static bool is_by_name(const wire::MetadataRequest::Topic& wanted) {
    return wanted.name && (wanted.id.is_zero() || !wanted.name->empty());
  }

  static std::pair<TopicId, std::string> key_of(const wire::MetadataRequest::Topic& wanted) {
    if (is_by_name(wanted)) return {TopicId{}, *wanted.name};
    return {wanted.id, ""};
  }

  void create(const std::string& name) {
    const Permissions& permissions = exchange_.permissions();
    if (!permissions.allow_on_topic(AclOperation::describe, name)) return;
    if (!permissions.allow_on_cluster(AclOperation::create) &&
        !exchange_.may(AclOperation::create, ResourceKind::topic, name)) {
      errors_[name] = wire::KafkaError::topic_authorization_failed;
      return;
    }
    if (!services_.link.controller()) return;
    if (name == offsets_topic) {
      const Status begun = services_.groups.create_offsets_topic();
      if (!begun) errors_[name] = creation_error(begun.error().code);
      return;
    }
    if (creating_ == most_created_at_once) return;
    ++creating_;
    services_.link.submit(CreateTopic{.topic = name}, exchange_.principal,
                          lifetime_.guard([this, name](const Result<AdminReply>& created) {
                            if (!created) errors_[name] = creation_error(created.error().code);
                            if (--creating_ == 0) await_elections();
                          }));
  }

  const Topic* find(const wire::MetadataRequest::Topic& wanted) const {
    const Metadata& metadata = services_.context.metadata;
    return is_by_name(wanted) ? metadata.topic(*wanted.name) : metadata.topic(wanted.id);
  }

  /// The brokers in this role for a partition that is asked about. Topics that ACLs hide do not
  /// count, or the reply would give away that they exist.
  std::set<BrokerId> brokers_named(std::optional<BrokerId> PartitionState::* role) const {
    std::set<BrokerId> named;
    const auto add = [&](const Topic* topic) {
      if (topic == nullptr ||
          !exchange_.permissions().allow_on_topic(AclOperation::describe, topic->name)) {
        return;
      }
      for (const PartitionState& state : topic->partitions) {
        if (const auto broker = state.*role) named.insert(*broker);
      }
    };
    if (request_.topics) {
      for (const auto& wanted : *request_.topics) add(find(wanted));
    } else {
      for (const auto& entry : services_.context.metadata.topics) add(&entry.second);
    }
    return named;
  }

  /// A client that is told of a dead leader asks again only after a back-off of up to 5 s. It may
  /// have heard of the death before this broker, so the leaders are asked for a sign of life.
  void await_elections() {
    const BrokerContext& context = services_.context;
    if (!leaders_) leaders_ = brokers_named(&PartitionState::leader);
    const auto is_awaited = [&](BrokerId leader) {
      return context.metadata.is_up(leader) &&
             (context.departures.is_in_doubt(leader, context.loop.now()) ||
              services_.replication.awaits_echo(leader, asked_));
    };
    // Counting asks them all at once.
    if (std::ranges::count_if(*leaders_, is_awaited) == 0) return respond();
    hold_.look_again(context.loop, [this] { await_elections(); });
  }

  /// librdkafka loses a second if the reply that moves its partitions also drops their old leader.
  /// A frozen broker is dropped at once, since that is what makes franz-go give up on it.
  bool is_still_listed(const BrokerRecord& broker) const {
    const BrokerContext& context = services_.context;
    const bool has_exited =
        broker.stop_reason == Reason::crash || broker.stop_reason == Reason::controlled_shutdown;
    return has_exited && request_.topics &&
           context.departures.has_just_left(broker.id, context.loop.now()) &&
           brokers_named(&PartitionState::previous_leader).contains(broker.id);
  }

  TopicAnswer describe(const wire::MetadataRequest::Topic& wanted) const {
    const Metadata& metadata = services_.context.metadata;
    const bool by_name = is_by_name(wanted);
    const Topic* topic = find(wanted);
    if (!by_name && topic == nullptr)
      return {.error = wire::KafkaError::unknown_topic_id, .id = wanted.id};
    if (!exchange_.may(AclOperation::describe, ResourceKind::topic,
                       by_name ? *wanted.name : topic->name)) {
      // The answer repeats the name or the id, and does not give away the other.
      if (by_name) return {wire::KafkaError::topic_authorization_failed, wanted.name};
      return {.error = wire::KafkaError::topic_authorization_failed, .id = wanted.id};
    }
    if (topic != nullptr) return describe_topic(metadata, exchange_.caller, *topic);
    const auto error = errors_.find(*wanted.name);
    return {error != errors_.end() ? error->second : wire::KafkaError::unknown_topic_or_partition,
            wanted.name};
  }

  void respond() {
    const Metadata& metadata = services_.context.metadata;
    wire::MetadataResponse response{.cluster_id = metadata.cluster.id,
                                    .controller = advertised_controller(services_)};
    for (const auto& [id, broker] : metadata.brokers) {
      const auto node = node_of(broker, exchange_.caller);
      if (node && (broker.is_up() || is_still_listed(broker))) response.brokers.push_back(*node);
    }
    if (request_.topics) {
      for (const auto& wanted : *request_.topics) response.topics.push_back(describe(wanted));
    } else {
      for (const auto& [name, topic] : metadata.topics) {
        if (!exchange_.permissions().allow_on_topic(AclOperation::describe, name)) continue;
        response.topics.push_back(describe_topic(metadata, exchange_.caller, topic));
      }
    }
    add_authorized_operations(response);
    exchange_.respond(response);
  }

  void add_authorized_operations(wire::MetadataResponse& response) const {
    const Permissions& permissions = exchange_.permissions();
    if (request_.include_cluster_authorized_operations) {
      response.cluster_authorized_operations = permissions.operations_on_cluster();
    }
    if (!request_.include_topic_authorized_operations) return;
    for (TopicAnswer& topic : response.topics) {
      if (!topic.name || topic.error == wire::KafkaError::topic_authorization_failed) continue;
      topic.authorized_operations = permissions.operations_on(ResourceKind::topic, *topic.name);
    }
  }

  KafkaServices& services_;
  Exchange& exchange_;
  wire::MetadataRequest request_;
  std::size_t creating_ = 0;
  std::map<std::string, wire::KafkaError> errors_;
  const Instant asked_ = services_.context.loop.now();
  std::optional<std::set<BrokerId>> leaders_;
  Hold hold_;
  Lifetime lifetime_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::MetadataRequest& request) {
  exchange.pending = std::make_unique<PendingMetadata>(services, exchange, request);
}

}  // namespace regent
