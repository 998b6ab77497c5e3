#include "cluster/broker/replication/replication.h"

#include "cluster/base/logging.h"

namespace regent {

Replication::Replication(BrokerContext& context, LogStore& logs, Callback<Report> send_report)
    : context_(context),
      logs_(logs),
      send_report_(std::move(send_report)),
      table_{Throttles(context)},
      cleaner_(context, table_),
      refresh_(context.loop, [this] { assign_fetchers(); }),
      on_failed_disk_(context.config.failed_disk.partitions.begin(),
                      context.config.failed_disk.partitions.end()) {}

std::vector<ReplicaStatus> Replication::statuses(std::optional<TopicId> topic) const {
  std::vector<ReplicaStatus> statuses;
  for (const Partition* partition : table_.in_order(topic)) {
    statuses.push_back(partition->status());
  }
  return statuses;
}

void Replication::match_all() {
  // Strays first: one may have the name of a re-created topic.
  for (const PartitionKey& key : logs_.partitions()) {
    const PartitionState* state = context_.metadata.partition(key);
    if (state == nullptr || !contains(state->replicas, context_.self())) remove(key);
  }
  match_topics(/*new_session=*/true);
  table_.throttles.forget_ended_jobs();
  report(DiskReport{table_.disk_full});
}

void Replication::match(const std::vector<Change>& changes) {
  const Metadata& metadata = context_.metadata;
  bool everything = metadata.cluster.overrides != cluster_overrides_;
  for (const Change& change : changes) {
    if (const auto* removal = std::get_if<TopicRemoval>(&change)) {
      for (PartitionIndex index = 0; index < removal->partition_count; ++index) {
        remove({removal->id, index});
      }
      topic_settings_.erase(removal->id);
    } else if (const auto* topic_update = std::get_if<TopicUpdate>(&change)) {
      if (const Topic* topic = metadata.topic(topic_update->id)) match_topic(*topic, false);
    } else if (const auto* update = std::get_if<PartitionUpdate>(&change)) {
      if (metadata.partition(update->partition) == nullptr) continue;
      match_partition(*metadata.topic(update->partition.topic), update->partition.partition, false);
    } else if (const auto* broker = std::get_if<BrokerRecord>(&change)) {
      // A follower that is back may be waiting to join, and our own record holds settings.
      everything = everything || broker->can_follow() || broker->id == context_.self();
    } else if (std::holds_alternative<JobUpdate>(change)) {
      table_.throttles.forget_ended_jobs();
    }
  }
  if (everything) match_topics(false);
}

void Replication::match_topics(bool new_session) {
  cluster_overrides_ = context_.metadata.cluster.overrides;
  topic_settings_.clear();
  for (const auto& [name, topic] : context_.metadata.topics) match_topic(topic, new_session);
}

void Replication::match_topic(const Topic& topic, bool new_session) {
  topic_settings_.erase(topic.id);
  for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
    match_partition(topic, index, new_session);
  }
}

void Replication::match_partition(const Topic& topic, PartitionIndex index, bool new_session) {
  const PartitionKey key{topic.id, index};
  const PartitionState& state = topic.partitions[index];
  if (!contains(state.replicas, context_.self())) {
    if (!on_failed_disk_.empty()) on_failed_disk_.erase({topic.name, index});
    return remove(key);
  }
  if (!on_failed_disk_.empty() && on_failed_disk_.contains({topic.name, index})) return;

  Partition* partition = table_.find(key);
  if (partition == nullptr) {
    Log& log = logs_.open_log(key, topic.name);
    partition =
        &table_.partitions
             .try_emplace(key, context_, static_cast<PartitionHost&>(*this), key, topic.name, log)
             .first->second;
  }
  auto& settings = topic_settings_[topic.id];
  if (settings == nullptr) {
    settings =
        std::make_shared<TopicSettings>(topic_settings(context_.metadata, topic, context_.self()));
  }
  partition->update(state, settings, new_session);
}

void Replication::remove(const PartitionKey& key) {
  Log* log = logs_.find(key);
  if (log == nullptr) return;
  table_.partitions.erase(key);
  refresh_fetching(key);
  wake_watchers(key);

  const PartitionState* state = context_.metadata.partition(key);
  if (state != nullptr && log->last_epoch() && state->reset_epoch > log->last_epoch()) {
    // It was given up as gone for good, yet here it is: keep it rather than delete the only copy.
    const TopicPartition name{context_.metadata.topic(key.topic)->name, key.index};
    if (!truncate_and_report(*log, name, log->start_offset(), Reason::reset_empty, *this)) return;
  }
  if (const Status removed = logs_.remove(key); !removed) {
    log_error("cannot remove a log that this broker no longer holds: {}", removed.error().message);
  }
}

void Replication::accept_follower(const peer::Follow& hello,
                                  std::unique_ptr<Connection> connection) {
  if (hello.cluster_id != logs_.identity().cluster_id || hello.leader != context_.self()) return;
  const BrokerId follower = hello.follower.broker;
  feeds_.erase(follower);
  feeds_.try_emplace(follower, context_, table_, hello.follower, std::move(connection),
                     [this, follower] { feeds_.erase(follower); });
}

void Replication::refresh_fetching(const PartitionKey& key) {
  to_refresh_.insert(key);
  refresh_.schedule();
}

void Replication::assign_fetchers() {
  for (const PartitionKey& key : std::exchange(to_refresh_, {})) {
    const Partition* partition = table_.find(key);
    const std::optional<BrokerId> leader =
        partition != nullptr ? partition->leader_to_follow() : std::nullopt;
    const auto previous = fetched_from_.find(key);
    if (previous != fetched_from_.end() && previous->second != leader) {
      fetchers_.at(previous->second).drop(key);
      fetched_from_.erase(previous);
    }
    if (!leader) continue;
    fetched_from_[key] = *leader;
    fetchers_.try_emplace(*leader, context_, table_, *leader).first->second.follow(*partition);
  }
  std::erase_if(fetchers_, [](const auto& entry) { return entry.second.is_idle(); });
}

void Replication::on_disk_full() {
  if (table_.disk_full) return;
  log_error("a log directory is full; stepping back until there is space");
  set_disk_full(true);
}

void Replication::set_disk_full(bool full) {
  table_.disk_full = full;
  report(DiskReport{full});
  for (const auto& [key, partition] : table_.partitions) refresh_fetching(key);
}

void Replication::tick() {
  const bool new_second = context_.awake % 1s == 0ms;
  std::erase_if(ticking_, [&](const PartitionKey& key) {
    Partition* partition = table_.find(key);
    return partition == nullptr || !partition->tick(new_second);
  });
  for (auto feed = feeds_.begin(); feed != feeds_.end();) {
    feed = feed->second.tick() ? std::next(feed) : feeds_.erase(feed);
  }
  for (auto& [leader, fetcher] : fetchers_) fetcher.tick();
  cleaner_.tick(table_.disk_full);
  if (table_.disk_full && new_second && logs_.has_space()) {
    log_info("the log directories have space again");
    set_disk_full(false);
    match_all();  // A cut or removal may have failed for want of space.
  }
}

}  // namespace regent
