// An Apache Kafka cluster as a snapshot.

#include "admin/backend/kafka/controller_view.h"
#include "admin/backend/kafka/listing.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"
#include "cluster/wire/describe_cluster.h"
#include "cluster/wire/describe_topic_partitions.h"

namespace regent {
namespace {

PartitionState state_from(const wire::MetadataResponse::Partition& listed,
                          const ControllerView::Move* move) {
  PartitionState state{.replicas = listed.replicas,
                       .leader = listed.leader,
                       .leader_epoch = listed.leader_epoch.value_or(LeaderEpoch{}),
                       .isr = listed.isr};
  if (move != nullptr) {
    state.replicas = move->replicas;
    state.reassignment = move->reassignment;
  }
  // Kafka hides a leader that lacks our listener, but lists it as both in sync and offline.
  if (listed.error == wire::KafkaError::listener_not_found) {
    const BrokerList hidden = among(among(state.replicas, state.isr), listed.offline_replicas);
    if (!hidden.empty()) state.leader = hidden.front();
  }
  // The controller and the broker were asked at different moments, so reconcile their answers.
  state.isr = among(state.isr, state.replicas);
  if (state.leader && !contains(state.isr, *state.leader)) {
    state.replicas = united(std::move(state.replicas), {*state.leader});
    state.isr.push_back(*state.leader);
  }
  return state;
}

Status add_topic(Snapshot& snapshot, const wire::MetadataResponse::Topic& listed,
                 const ControllerView& controller, OfflineReplicas& offline) {
  const std::string name = listed.name.value_or("");
  if (listed.error == wire::KafkaError::topic_authorization_failed) {
    return kafka_failure(listed.error, fmt::format("describe topic '{}'", printable(name)));
  }
  // The topic does not exist, or is being created or deleted.
  if (listed.partitions.empty()) return {};
  Topic topic{name, listed.id.is_zero() ? topic_id_from_name(name) : listed.id};
  topic.partitions.resize(listed.partitions.size());
  for (const auto& partition : listed.partitions) {
    if (partition.index < 0 || partition.index >= std::ssize(topic.partitions)) continue;
    const auto move = controller.moves.find({name, partition.index});
    topic.partitions[partition.index] =
        state_from(partition, move == controller.moves.end() ? nullptr : &move->second);
    if (!partition.offline_replicas.empty()) {
      offline[{name, partition.index}] = partition.offline_replicas;
    }
  }
  // Under ZooKeeper, a broker can hear of a new topic's partitions a few at a time.
  if (std::ranges::any_of(topic.partitions, [](const auto& it) { return it.replicas.empty(); })) {
    return {};
  }
  snapshot.metadata.topic_names[topic.id] = name;
  snapshot.metadata.topics[name] = std::move(topic);
  return {};
}

std::vector<wire::Node> registered_brokers(KafkaClient& client) {
  std::vector<wire::Node> nodes;
  if (client.version_of(wire::describe_cluster_api) < 2) return nodes;
  if (const auto all = client.ask_any(wire::DescribeClusterRequest{.include_fenced = true})) {
    for (const auto& each : all->brokers)
      nodes.push_back({each.id, each.host, each.port, each.rack});
  }
  return nodes;
}

/// Kafka's metadata lists only live brokers. The others are found in replica lists, and from 4.0 as
/// fenced brokers.
void add_brokers(Metadata& metadata, const std::vector<wire::Node>& live,
                 const std::vector<wire::Node>& registered) {
  for (const wire::Node& node : live) {
    metadata.brokers[node.id] = {.id = node.id, .rack = node.rack, .endpoint = endpoint_of(node)};
  }
  const auto add_down = [&](const wire::Node& node) {
    if (metadata.brokers.contains(node.id)) return;
    metadata.brokers[node.id] = {.id = node.id,
                                 .rack = node.rack,
                                 .endpoint = endpoint_of(node),
                                 .liveness = Liveness::down};
  };
  for (const wire::Node& node : registered) add_down(node);
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    for (const BrokerId id : state.replicas) add_down({id});
  });
}

/// A leader that Kafka does not list as a broker is up, and only lacks this client's listener.
/// KRaft updates the broker list and ISRs atomically, so there this holds for any ISR member.
void find_brokers_without_listener(Snapshot& snapshot) {
  std::set<BrokerId> found;
  snapshot.metadata.for_each_partition(
      [&](const Topic&, PartitionIndex, const PartitionState& state) {
        if (!state.leader) return;
        for (const BrokerId id : snapshot.kraft ? state.isr : BrokerList{*state.leader}) {
          if (!snapshot.metadata.is_up(id)) found.insert(id);
        }
      });
  snapshot.without_listener = {found.begin(), found.end()};
  for (const BrokerId id : found) snapshot.metadata.brokers.at(id).liveness = Liveness::live;
}

void take_eligible_replicas(Snapshot& snapshot, const TopicPartition& name, PartitionState& state,
                            const auto& listed) {
  // A leader was elected after the metadata was read, which emptied the ELR; take the new state.
  if (!state.leader && listed.leader && contains(state.replicas, *listed.leader)) {
    state.leader = listed.leader;
    state.isr = united(among(listed.isr, state.replicas), {*listed.leader});
  }
  const BrokerList elr = listed.elr.value_or(BrokerList());
  const BrokerList outside = without(state.replicas, state.isr);
  state.elr = among(elr, outside);
  state.last_known_elr = among(listed.last_known_elr.value_or(BrokerList()), outside);
  if (BrokerList gone = without(elr, state.replicas); !gone.empty()) {
    snapshot.observed[name].eligible_without_copy = std::move(gone);
  }
}

/// Only a partition that is short of replicas has eligible ones outside its ISR. If it is short
/// with all its replicas in sync, those can only be former replicas, which a topic does not show.
Status read_eligible_replicas(KafkaClient& client, Snapshot& snapshot, bool topics_only) {
  Metadata& metadata = snapshot.metadata;
  if (!client.version_of(wire::describe_topic_partitions_api)) return {};
  wire::DescribeTopicPartitionsRequest request;
  for (const auto& [name, topic] : metadata.topics) {
    const std::int32_t configured = topics_only ? 0 : topic_policy(metadata, topic).min_isr;
    const auto is_short = [&](const auto& state) {
      return !state.leader || state.under_replicated() || state.reassignment ||
             std::ssize(state.isr) < configured;
    };
    if (std::ranges::any_of(topic.partitions, is_short)) request.topics.push_back({name});
  }
  while (!request.topics.empty()) {
    REGENT_ASSIGN(page, client.ask_any(request));
    for (const auto& listed : page.topics) {
      const auto topic = metadata.topics.find(listed.name.value_or(""));
      if (topic == metadata.topics.end()) continue;
      for (const auto& each : listed.partitions) {
        if (each.index < 0 || each.index >= std::ssize(topic->second.partitions)) continue;
        take_eligible_replicas(snapshot, {topic->first, each.index},
                               topic->second.partitions[each.index], each);
      }
    }
    if (!page.next.is_set()) break;
    const auto place = [](const wire::PageCursor& at) {
      return std::tie(at.place.topic, at.place.index);
    };
    if (place(page.next) <= place(request.cursor)) {
      return fail(ErrorCode::failed, "the broker's pages of partitions do not advance");
    }
    request.cursor = page.next;
  }
  return {};
}

void settle_min_isr(Snapshot& snapshot) {
  const KafkaRules rules(snapshot);
  for (auto& [name, topic] : snapshot.metadata.topics) {
    std::map<std::optional<BrokerId>, std::int32_t> by_leader;
    for (PartitionState& state : topic.partitions) {
      const auto [configured, is_new] = by_leader.try_emplace(state.leader);
      if (is_new) configured->second = rules.configured_min_isr(topic, state.leader);
      state.min_isr = rules.min_isr_in_force(state, configured->second);
    }
  }
}

Status note_hidden_topics(KafkaSession& session, Snapshot& snapshot) {
  if (!session.hides_topics) {
    REGENT_ASSIGN(found, finds_hidden_topics(session.client(), snapshot));
    session.hides_topics = found;
  }
  if (!*session.hides_topics) return {};
  snapshot.withheld.insert(Withheld::topic_configs);
  session.warn("ACLs hide some topics from this client (it lacks Describe), so they are left out");
  return {};
}

std::optional<std::vector<std::string>> topics_asked_for(const SnapshotRequest& request) {
  if (!request.topic) return std::nullopt;
  if (!check_topic_name(*request.topic)) return std::vector<std::string>();
  return std::vector{*request.topic};
}

struct FirstAnswers {
  ControllerView controller;
  wire::MetadataResponse listed;
  BrokersConfigs broker_configs;  ///< Of the brokers that were asked meanwhile.
};

Result<FirstAnswers> ask_first(KafkaClient& client, const SnapshotRequest& request) {
  FirstAnswers answers;
  const auto list = [&]() -> Status {
    // Ask the controller first, to give the broker's metadata time to show a move that just ended.
    REGENT_ASSIGN(controller, read_controller_view(client, !request.topics_only));
    REGENT_ASSIGN(listed, client.metadata(topics_asked_for(request)));
    answers.controller = std::move(controller);
    answers.listed = std::move(listed);
    return {};
  };
  Status outcome;
  if (request.topics_only) {
    // Such a command has just connected, so the brokers that it knows are worth waiting for.
    client.side_by_side(
        [&](KafkaClient& other) {
          BrokerList known;
          for (const auto& entry : other.brokers()) known.push_back(entry.first);
          answers.broker_configs = ask_broker_configs(other, known, request);
        },
        [&] { outcome = list(); });
  } else {
    outcome = list();
  }
  REGENT_TRY(outcome);
  return answers;
}

}  // namespace

void KafkaSession::forget_old_readings() {
  const Instant now = std::chrono::steady_clock::now();
  if (now - traits_forgotten_ > 1min) {
    traits.reset();
    traits_forgotten_ = now;
  }
  if (now - hiding_forgotten_ > 10min) {
    hides_topics.reset();
    hiding_forgotten_ = now;
  }
}

void withhold(KafkaSession& session, Snapshot& snapshot, Withheld part) {
  snapshot.withheld.insert(part);
  session.warn(describe_withheld(part));
}

Result<Snapshot> snapshot_of_listing(const wire::MetadataResponse& listed, bool is_kraft) {
  Snapshot snapshot{.kind = ClusterKind::apache_kafka};
  if (is_kraft) snapshot.kraft.emplace();
  OfflineReplicas offline;
  for (const auto& topic : listed.topics) REGENT_TRY(add_topic(snapshot, topic, {}, offline));
  add_brokers(snapshot.metadata, listed.brokers, {});
  find_brokers_without_listener(snapshot);
  return snapshot;
}

Result<Snapshot> read_kafka_snapshot(KafkaSession& session, const SnapshotRequest& request) {
  KafkaClient& client = session.client();
  session.forget_old_readings();
  REGENT_ASSIGN(first, ask_first(client, request));
  const ControllerView& controller = first.controller;
  const wire::MetadataResponse& listed = first.listed;
  Snapshot snapshot{
      .taken_at = std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()),
      .controller = controller.kraft ? controller.kraft_leader : listed.controller,
      .stale = !controller.answers,
      .kind = ClusterKind::apache_kafka,
      .kraft = controller.kraft};
  if (snapshot.stale) snapshot.controller.reset();
  for (const Withheld part : controller.withheld) withhold(session, snapshot, part);
  snapshot.metadata.cluster.id = client.cluster_id();
  OfflineReplicas offline;
  for (const auto& topic : listed.topics)
    REGENT_TRY(add_topic(snapshot, topic, controller, offline));
  add_brokers(snapshot.metadata, listed.brokers,
              request.topics_only ? std::vector<wire::Node>() : registered_brokers(client));
  find_brokers_without_listener(snapshot);
  REGENT_ASSIGN(has_acls,
                read_configs(session, snapshot, request, std::move(first.broker_configs)));
  REGENT_TRY(identify_kafka(session, snapshot));
  REGENT_TRY(read_eligible_replicas(client, snapshot, request.topics_only));
  settle_min_isr(snapshot);
  if (has_acls && !request.topic) REGENT_TRY(note_hidden_topics(session, snapshot));
  if (request.statuses || request.probe_brokers) read_logs(session, snapshot, offline, request);
  std::ranges::sort(snapshot.unreachable);
  return snapshot;
}

Result<Snapshot> read_before_changing(KafkaSession& session, SnapshotRequest request) {
  request.brief = true;
  request.probe_brokers = request.probe_brokers || !request.topic;
  Result<Snapshot> snapshot = read_kafka_snapshot(session, request);
  if (!snapshot || !snapshot->stale) return snapshot;
  return fail(ErrorCode::no_controller,
              "no controller is answering, so nothing was changed; see regent doctor");
}

}  // namespace regent
