#include "cluster/broker/replication/replication.h"

#include "cluster/base/logging.h"
#include "cluster/loop/turns.h"

namespace regent {
namespace {

/// Each may rename a folder, so this many can take some milliseconds.
constexpr int matched_in_a_turn = 512;

}  // namespace

Replication::Replication(BrokerContext& context, LogStore& logs, Callback<Report> send_report)
    : context_(context),
      logs_(logs),
      send_report_(std::move(send_report)),
      table_{Throttles(context)},
      cleaner_(context, table_),
      handovers_(context, table_,
                 [this](const PartitionKey& key, const PartitionState& state) {
                   const Topic* topic = context_.metadata.topic(key.topic);
                   if (topic != nullptr) take_state(*topic, key.index, state, false);
                 }),
      unassigned_(context, logs, *this),
      matching_(context.loop, [this] { match_some(); }),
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
  // Remove logs that the metadata lacks first: one may have the folder name of a re-created topic.
  for (const PartitionKey& key : logs_.partitions()) {
    if (context_.metadata.partition(key) == nullptr) unmatched_.push_back({key});
  }
  queue_all_topics(/*new_session=*/true);
  table_.throttles.forget_ended_jobs();
  match_some();
  report(DiskReport{context_.disk_full});
}

void Replication::match(const std::vector<Change>& changes) {
  const Metadata& metadata = context_.metadata;
  bool everything = metadata.cluster.overrides != cluster_overrides_;
  bool brokers_changed = false;
  const Topic* topic = nullptr;
  for (const Change& change : changes) {
    if (const auto* removal = std::get_if<TopicRemoval>(&change)) {
      queue_topic(removal->id, removal->partition_count, false);
    } else if (const auto* deleted = std::get_if<DeletedTopic>(&change)) {
      const DeletionRecord& record = deleted->record;
      if (!deleted->can_return()) queue_topic(record.id, record.partition_count, false);
    } else if (const auto* topic_update = std::get_if<TopicUpdate>(&change)) {
      queue_topic(topic_update->id, topic_update->partition_count, false);
    } else if (const auto* update = std::get_if<PartitionUpdate>(&change)) {
      const auto& [name, index] = update->partition;
      if (topic == nullptr || topic->name != name) topic = metadata.topic(name);
      if (topic != nullptr && !everything) unmatched_.push_back({{topic->id, index}});
    } else if (const auto* broker = std::get_if<BrokerRecord>(&change)) {
      // A follower that is back may be waiting to join, and our own record holds settings.
      everything = everything || broker->can_follow() || broker->id == context_.self();
      brokers_changed = true;
    } else if (std::holds_alternative<BrokerRemoval>(change)) {
      brokers_changed = true;
    } else if (std::holds_alternative<JobUpdate>(change)) {
      table_.throttles.forget_ended_jobs();
    }
  }
  if (everything || (brokers_changed && agreed_cleanup_keys(metadata) != cleanup_keys_)) {
    queue_all_topics(false);
  }
  match_some();
}

void Replication::queue_all_topics(bool new_session) {
  cluster_overrides_ = context_.metadata.cluster.overrides;
  cleanup_keys_ = agreed_cleanup_keys(context_.metadata);
  topic_settings_.clear();
  for (const auto& [name, topic] : context_.metadata.topics) {
    queue_topic(topic.id, std::ssize(topic.partitions), new_session);
  }
}

void Replication::queue_topic(TopicId id, std::int64_t partition_count, bool new_session) {
  topic_settings_.erase(id);
  for (PartitionIndex index = 0; index < partition_count; ++index) {
    unmatched_.push_back({{id, index}, new_session});
  }
}

void Replication::match_some() {
  for (Turn turn(context_.loop, Turn::usual_length, matched_in_a_turn); is_matching();) {
    match_partition(unmatched_.front());
    unmatched_.pop_front();
    if (turn.is_over()) break;
  }
  if (is_matching()) return matching_.schedule();
  for (const Task& task : std::exchange(after_matching_, {})) task();
}

void Replication::after_matching(Task task) {
  is_matching() ? after_matching_.push_back(std::move(task)) : task();
}

void Replication::match_partition(const Unmatched& unmatched) {
  const PartitionKey& key = unmatched.key;
  const Topic* topic = context_.metadata.topic(key.topic);
  if (topic == nullptr || key.index >= std::ssize(topic->partitions)) {
    handovers_.forget(key);
    return remove(key);
  }
  const PartitionState& state = topic->partitions[key.index];
  Partition* partition = table_.find(key);
  if (partition != nullptr && handovers_.holds_back(*partition, state)) return;
  take_state(*topic, key.index, state, unmatched.new_session);
}

void Replication::take_state(const Topic& topic, PartitionIndex index, const PartitionState& state,
                             bool new_session) {
  const PartitionKey key{topic.id, index};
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
    TopicSettings own = topic_settings(context_.metadata, topic, context_.self());
    own.cleanup = agreed_cleanup(cleanup_keys_, context_.metadata, topic, context_.self());
    settings = std::make_shared<TopicSettings>(std::move(own));
  }
  partition->update(state, settings, new_session);
}

void Replication::remove(const PartitionKey& key) {
  if (logs_.find(key) == nullptr) return;
  const bool was_served = table_.partitions.erase(key) > 0;
  refresh_fetching(key);
  wake_watchers(key);
  unassigned_.dispose_of(key, was_served);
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
  if (context_.disk_full) return;
  log_error("a log directory is full; stepping back until there is space");
  set_disk_full(true);
}

void Replication::set_disk_full(bool full) {
  context_.disk_full = full;
  report(DiskReport{full});
  for (const auto& [key, partition] : table_.partitions) refresh_fetching(key);
}

void Replication::tick_partitions() {
  // With so many that this would hold up the loop, each has its turn about once a second.
  constexpr std::size_t few = 1000;
  const std::size_t count = ticking_.size();
  for (std::size_t left = std::min(count, std::max(few, count / 10)); left > 0; --left) {
    const auto [key, last_ticked] = ticking_.front();
    ticking_.pop_front();
    Partition* partition = table_.find(key);
    const bool new_second = last_ticked / 1s != context_.awake / 1s;
    if (partition != nullptr && partition->tick(new_second)) start_ticking(key);
  }
}

bool Replication::awaits_echo(BrokerId leader, Instant since) {
  const auto fetcher = fetchers_.find(leader);
  return fetcher != fetchers_.end() && fetcher->second.awaits_echo(since);
}

void Replication::tick() {
  const bool new_second = context_.awake % 1s == 0ms;
  tick_partitions();
  for (auto session = feeds_.begin(); session != feeds_.end();) {
    session = session->second.tick() ? std::next(session) : feeds_.erase(session);
  }
  for (auto& [leader, fetcher] : fetchers_) fetcher.tick();
  handovers_.tick();
  cleaner_.tick();
  if (new_second) unassigned_.ask_for_room();
  if (context_.disk_full && new_second && logs_.has_space()) {
    log_info("the log directories have space again");
    set_disk_full(false);
    match_all();  // A cut or removal may have failed for want of space.
  }
}

}  // namespace regent
