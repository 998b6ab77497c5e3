#include "admin/serve/watch/metadata_poller.h"

#include "admin/backend/kafka/listing.h"
#include "admin/kafka/bootstrap.h"
#include "admin/records/leader_queries.h"
#include "admin/records/retrying_client.h"
#include "cluster/wire/offset_for_leader_epoch.h"

namespace regent {
namespace {

/// With the pause of 2 s, this leaves time to notice a change within 5 s through another broker.
constexpr Duration source_ping_wait = 1500ms;
constexpr Duration new_source_wait = 5s;
constexpr Duration listing_wait = 10s;
constexpr Duration second_opinion_wait = 1s;
/// A new leader may hear of its election a moment after the source does.
constexpr Duration epoch_ends_wait = 1500ms;
/// If every broker is behind for this long, the cluster's metadata has been restored from a backup.
constexpr Duration newer_metadata_wait = 60s;
/// A source may lag in what no list of brokers shows. It is a prime, so that all take turns.
constexpr std::size_t checks_per_full_comparison = 17;

std::map<BrokerId, Endpoint> addresses_listed(const wire::MetadataResponse& listed) {
  std::map<BrokerId, Endpoint> brokers;
  for (const wire::Node& node : listed.brokers) brokers[node.id] = endpoint_of(node);
  return brokers;
}

bool lists_address(const std::map<BrokerId, Endpoint>& brokers, const Endpoint& address) {
  return std::ranges::any_of(brokers, [&](const auto& entry) { return entry.second == address; });
}

wire::MetadataRequest listing_request(bool with_topics) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  if (!with_topics) request.topics.emplace();
  return request;
}

}  // namespace

std::vector<Endpoint> MetadataPoller::addresses() const {
  std::vector<Endpoint> all;
  const auto add = [&](const Endpoint& address) {
    if (std::ranges::count(all, address) == 0) all.push_back(address);
  };
  if (source_) add(source_->endpoint());
  for (const auto& entry : brokers_) add(entry.second);
  for (const Endpoint& server : options_.bootstrap_servers) add(server);
  return all;
}

Result<wire::MetadataResponse> MetadataPoller::read_source() {
  // A quota of the cluster may have asked for a pause.
  std::this_thread::sleep_until(
      std::min(source_->muted_until(), std::chrono::steady_clock::now() + listing_wait));
  // A long listing may rightly take seconds, so a ping tells first whether the broker is frozen.
  REGENT_TRY(source_->ping(within(source_ping_wait)));
  return source_->ask(listing_request(true), within(listing_wait));
}

Result<Snapshot> MetadataPoller::read() {
  constexpr int most_attempts = 4;
  (void)options_.credentials.refresh_token();
  std::vector<Endpoint> untried = addresses();
  Error failure;
  bool has_second_opinion = false;
  // Only an unbroken series of old answers counts, and not the time in which nobody answered.
  const std::optional<Instant> behind_since = std::exchange(behind_since_, std::nullopt);
  for (int attempt = 0; attempt < most_attempts && !untried.empty(); ++attempt) {
    const bool is_new = !source_;
    if (is_new) {
      Result<GreetedBroker> greeted =
          greet_any_kafka_port(untried, options_.credentials, options_.expected_cluster_id,
                               std::min(options_.connect_timeout, new_source_wait));
      if (!greeted) return greeted.error();
      source_.emplace(std::move(greeted->connection));
    }
    const WallTime asked = wall_time_now();
    const Result<wire::MetadataResponse> listed = read_source();
    Result<Snapshot> snapshot =
        listed ? snapshot_of_listing(*listed, source_->serves(wire::ApiKey::describe_quorum))
               : listed.error();
    const Recency recency = snapshot && is_new ? compare_(snapshot->metadata) : Recency::same;
    const Instant now = std::chrono::steady_clock::now();
    if (recency == Recency::behind) behind_since_ = behind_since.value_or(now);
    const bool is_old = recency == Recency::behind && now - *behind_since_ < newer_metadata_wait;
    // A new source may only lag in what no epoch dates, so another broker is tried first.
    const bool is_doubtful = recency == Recency::differs && attempt + 1 < most_attempts &&
                             !std::exchange(has_second_opinion, true);
    if (snapshot && !is_old && !is_doubtful) {
      behind_since_.reset();
      brokers_ = addresses_listed(*listed);
      snapshot->taken_at = asked;
      return snapshot;
    }
    failure = snapshot ? Error{ErrorCode::unreachable,
                               "the brokers that answer have older metadata than was seen before"}
                       : snapshot.error();
    // An old connection may only have been closed, so its broker is tried again, but last.
    std::erase(untried, source_->endpoint());
    if (!is_new || is_doubtful) untried.push_back(source_->endpoint());
    source_.reset();
  }
  return failure;
}

KafkaConnection* MetadataPoller::link_to(const Endpoint& endpoint, const Deadline& deadline) {
  if (const auto found = links_.find(endpoint); found != links_.end()) return &found->second;
  Result<GreetedBroker> greeted =
      greet_kafka_port(endpoint, options_.credentials, options_.expected_cluster_id, deadline);
  return greeted ? &links_.emplace(endpoint, std::move(greeted->connection)).first->second
                 : nullptr;
}

bool MetadataPoller::cross_check() {
  std::erase_if(links_, [&](const auto& entry) { return !lists_address(brokers_, entry.first); });
  std::vector<Endpoint> others;
  for (const auto& entry : brokers_) {
    if (entry.second != source_->endpoint()) others.push_back(entry.second);
  }
  if (others.empty()) return false;
  const Endpoint other = others[++checks_ % others.size()];
  const Deadline deadline = within(second_opinion_wait);
  KafkaConnection* link = link_to(other, deadline);
  if (link == nullptr) return false;
  Result<wire::MetadataResponse> listed = link->ask(listing_request(false), deadline);
  if (listed && addresses_listed(*listed) == brokers_ &&
      checks_ % checks_per_full_comparison != 0) {
    return false;
  }
  if (listed) listed = link->ask(listing_request(true), within(2 * second_opinion_wait));
  if (!listed) {
    links_.erase(other);
    return false;
  }
  const Result<Snapshot> theirs =
      snapshot_of_listing(*listed, link->serves(wire::ApiKey::describe_quorum));
  if (!theirs) return false;
  // A broker that is cut off from the controller goes on listing itself after it has been fenced.
  const bool is_fenced = lists_address(brokers_, source_->endpoint()) &&
                         !lists_address(addresses_listed(*listed), source_->endpoint());
  const Recency recency = compare_(theirs->metadata);
  if (recency == Recency::behind || (recency != Recency::ahead && !is_fenced)) return false;
  source_.emplace(std::move(*link));
  links_.erase(other);
  return true;
}

void MetadataPoller::ask_leader(const std::vector<LeaderQuestion>& questions,
                                const Deadline& deadline, std::map<TopicPartition, Offset>& ends) {
  const auto address = brokers_.find(questions.front().leader);
  KafkaConnection* link = address == brokers_.end() ? nullptr : link_to(address->second, deadline);
  if (link == nullptr) return;
  wire::OffsetForLeaderEpochRequest request;
  for (const LeaderQuestion& question : questions) {
    add_by_topic(request.topics, question.name.topic,
                 {question.name.partition, question.leader_epoch, question.about});
  }
  const auto response = link->ask(request, deadline);
  if (!response) return void(links_.erase(address->second));
  for_each_partition(response->topics, [&](const TopicPartition& name, const auto& answer) {
    if (answer.error == wire::KafkaError::none && answer.end_offset >= 0) {
      ends[name] = answer.end_offset;
    }
  });
}

std::map<TopicPartition, Offset> MetadataPoller::ask_epoch_ends(
    const std::vector<LeaderQuestion>& questions) {
  std::map<TopicPartition, Offset> ends;
  const Deadline deadline = within(epoch_ends_wait);
  for (Rounds rounds(epoch_ends_wait); ends.size() < questions.size() && rounds.next();) {
    std::map<BrokerId, std::vector<LeaderQuestion>> open;
    for (const LeaderQuestion& question : questions) {
      if (!ends.contains(question.name)) open[question.leader].push_back(question);
    }
    for (const auto& entry : open) ask_leader(entry.second, deadline, ends);
  }
  return ends;
}

}  // namespace regent
