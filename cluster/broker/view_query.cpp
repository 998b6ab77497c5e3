#include "cluster/broker/view_query.h"

#include "cluster/broker/peer_query.h"

namespace regent {
namespace {

/// `doctor` has 3 s in all, part of which may go on finding a broker that answers.
constexpr Duration view_query_deadline = 1s;

Metadata only_topic(const Metadata& metadata, const std::string& name) {
  Metadata part{.cluster = metadata.cluster, .brokers = metadata.brokers, .jobs = metadata.jobs};
  for (const auto& [id, topic] : metadata.deleted) {
    if (topic.record.name == name) part.deleted[id] = topic;
  }
  if (const Topic* topic = metadata.topic(name)) {
    part.topics[name] = *topic;
    part.topic_names[topic->id] = name;
  }
  return part;
}

/// A view leaves the broker, so it holds no ACLs, credentials or quotas.
Metadata all_topics(const Metadata& metadata) {
  return {.cluster = metadata.cluster,
          .brokers = metadata.brokers,
          .topics = metadata.topics,
          .topic_names = metadata.topic_names,
          .jobs = metadata.jobs,
          .deleted = metadata.deleted};
}

}  // namespace

ViewQuery::ViewQuery(BrokerContext& context, ControllerLink& link, ViewRequest request,
                     OwnStatus own_status, Callback<ClusterView> done)
    : context_(context),
      link_(link),
      request_(std::move(request)),
      own_status_(std::move(own_status)),
      done_(std::move(done)),
      awaiting_controller_(link.controller().has_value()),
      check_(context.loop,
             [this] {
               if (!awaiting_controller_ && asking_.empty()) finish();
             }),
      deadline_(context.loop.after(view_query_deadline, [this] { finish(); })) {
  link_.after_barrier(lifetime_.guard([this] {
    awaiting_controller_ = false;
    confirmed_ = true;
    ask_brokers(false);  // The barrier may have revealed another live broker.
  }));
  ask_brokers(!awaiting_controller_);
}

std::optional<TopicId> ViewQuery::topic_id() const {
  const Topic* topic = request_.topic ? context_.metadata.topic(*request_.topic) : nullptr;
  return topic != nullptr ? std::optional(topic->id) : std::nullopt;
}

void ViewQuery::ask_brokers(bool even_if_down) {
  check_.schedule();
  if (!request_.statuses) return;
  for (const auto& entry : context_.metadata.brokers) {
    const BrokerId id = entry.first;
    if (!(entry.second.is_up() || even_if_down) || asking_.contains(id) || answers_.contains(id)) {
      continue;
    }
    // Ask this broker too, which shows whether its own advertised address works.
    asking_[id] = peer::query<BrokerStatus>(
        context_.network, entry.second.endpoint,
        peer::StatusQuery{context_.metadata.cluster.id, topic_id()},
        [this, id](std::optional<BrokerStatus> status) { on_answer(id, std::move(status)); });
  }
}

void ViewQuery::on_answer(BrokerId broker, std::optional<BrokerStatus> status) {
  if (status && status->broker != broker) status.reset();
  answers_[broker] = std::move(status);
  asking_.erase(broker);
  check_.schedule();
}

void ViewQuery::finish() {
  const Metadata& metadata = context_.metadata;
  ClusterView view{
      .metadata = request_.topic ? only_topic(metadata, *request_.topic) : all_topics(metadata),
      .answered_by = context_.self(),
      .taken_at = context_.loop.wall_time(),
      .controller = confirmed_ ? link_.controller() : std::nullopt,
      .store = context_.store.health()};
  view.stale = !view.controller;
  for (const auto& [broker, connection] : asking_) answers_[broker] = std::nullopt;
  for (auto& [broker, status] : answers_) {
    if (status) {
      view.statuses.push_back(std::move(*status));
    } else if (metadata.is_up(broker)) {
      view.unreachable.push_back(broker);
    }
  }
  const auto own = answers_.find(context_.self());
  if (request_.statuses && (own == answers_.end() || !own->second)) {
    view.statuses.push_back(own_status_(topic_id()));
  }
  std::exchange(done_, {})(std::move(view));
}

}  // namespace regent
