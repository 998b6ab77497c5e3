#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/lookup.h"
#include "cluster/controller/loss.h"
#include "cluster/controller/placement.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

/// Clients back off from a broker that has failed, librdkafka for up to 12.6 s. Their writes would
/// wait out the rest of that if it led again sooner.
constexpr Duration wait_after_failure = 15s;

/// One partition's share of an ElectLeaders request.
class RequestedElection {
 public:
  RequestedElection(Draft& draft, const ElectLeaders& request, const Principal& by,
                    const Topic& topic, PartitionIndex index)
      : draft_(draft),
        request_(request),
        by_(by),
        topic_(topic),
        state_(topic.partitions[index]),
        outcome_{.topic = topic.name, .partition = index, .leader = state_.leader} {}

  ElectionOutcome run() && {
    if (request_.type == ElectionType::preferred) {
      preferred();
    } else if (!state_.leader) {
      outcome_.watermark = state_.watermark;
      request_.reset_empty ? reset_empty() : unclean();
    }
    return std::move(outcome_);
  }

 private:
  void preferred() {
    if (state_.leader == state_.replicas.front()) return;
    // A drained broker is meant not to lead, so skip it unless the request names the partition.
    const BrokerRecord* wanted = draft_.metadata().broker(state_.replicas.front());
    if (!request_.partitions && state_.leader && wanted != nullptr && wanted->drained) return;
    if (auto obstacle = obstacle_to_preferred(state_, draft_.metadata().brokers)) {
      outcome_.result = ElectionResult::preferred_unavailable;
      outcome_.message = std::move(*obstacle);
      return;
    }
    state_.leader = state_.replicas.front();
    succeed(Reason::manual_preferred_election, std::nullopt);
  }

  void unclean() {
    const BrokerList electable = electable_replicas(state_, draft_.metadata().brokers);
    std::map<BrokerId, LogEnd> logs = draft_.reported_logs(topic_, outcome_.partition);
    std::erase_if(logs, [&](const auto& log) { return !contains(electable, log.first); });
    outcome_.candidates = rank_candidates(state_, logs);

    if (electable.empty()) {
      return refuse(fmt::format("none of its replicas ({}) is up", to_string(state_.replicas)));
    }
    if (request_.broker && !contains(electable, *request_.broker)) {
      return refuse(fmt::format("broker {} is not one of its replicas that are up ({})",
                                *request_.broker, to_string(electable)));
    }
    for (const BrokerId needed : request_.broker ? BrokerList{*request_.broker} : electable) {
      if (logs.contains(needed)) continue;
      return refuse(
          fmt::format("broker {} has not yet said how far its log reaches; try again", needed));
    }
    const Candidate winner = *std::find_if(
        outcome_.candidates.begin(), outcome_.candidates.end(),
        [&](const Candidate& it) { return !request_.broker || it.broker == *request_.broker; });
    install_lossy_winner(state_, {winner.broker, Reason::unclean_election});
    succeed(Reason::unclean_election, winner.records_lost);
  }

  void reset_empty() {
    const Metadata& metadata = draft_.metadata();
    for (const BrokerId replica : state_.replicas) {
      if (!metadata.is_up(replica)) continue;
      return refuse(fmt::format(
          "broker {} is up and is a replica, so elect it in place of starting empty", replica));
    }
    const BrokerList usable = brokers_for_new_replicas(metadata, state_.replication_factor());
    if (usable.empty() || (request_.broker && !contains(usable, *request_.broker))) {
      return refuse(fmt::format("the brokers that can take it are: {}",
                                usable.empty() ? "none" : to_string(usable)));
    }
    const auto factor =
        std::min(state_.replication_factor(), static_cast<std::int32_t>(usable.size()));
    BrokerList replicas = place_partitions(metadata, topic_.name, usable, 1, factor).front();
    if (request_.broker) replicas = united({*request_.broker}, replicas);
    replicas.resize(factor);

    std::optional<std::int64_t> lost;
    if (state_.watermark && state_.watermark->offset > 0) lost = state_.watermark->offset;
    state_.replicas = replicas;
    state_.reassignment.reset();
    state_.min_isr = state_.capped_min_isr(topic_policy(metadata, topic_).min_isr);
    install_lossy_winner(state_, {replicas.front(), Reason::reset_empty});
    state_.reset_epoch = state_.lossy_epoch;
    succeed(Reason::reset_empty, lost);
  }

  void refuse(std::string message) {
    outcome_.result = ElectionResult::no_candidate;
    outcome_.message = std::move(message);
  }

  void succeed(Reason reason, std::optional<std::int64_t> records_lost) {
    outcome_.result = ElectionResult::elected;
    outcome_.leader = state_.leader;
    if (request_.dry_run) return;
    const Cause cause{.reason = reason, .requested_by = by_.name};
    draft_.update_partition(topic_, outcome_.partition, state_, cause,
                            {.records_lost = records_lost});
  }

  Draft& draft_;
  const ElectLeaders& request_;
  const Principal& by_;
  const Topic& topic_;
  PartitionState state_;
  ElectionOutcome outcome_;
};

Status check_election(const Metadata& metadata, const ElectLeaders& request) {
  if (request.type == ElectionType::preferred && (request.broker || request.reset_empty)) {
    return fail(ErrorCode::invalid_usage,
                "Only an unclean election can name its winner or reset a partition.");
  }
  if (request.reset_empty && (!request.partitions || request.partitions->size() != 1)) {
    return fail(ErrorCode::invalid_usage, "A reset takes exactly one partition.");
  }
  if (request.broker) REGENT_TRY(find_broker(metadata, *request.broker));
  return {};
}

}  // namespace

Result<Elections> decide(Draft& draft, const ElectLeaders& request, const Principal& by) {
  const Metadata& metadata = draft.metadata();
  REGENT_TRY(check_election(metadata, request));
  Elections elections;
  if (!request.partitions) {
    metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto&) {
      ElectionOutcome outcome = RequestedElection(draft, request, by, topic, index).run();
      if (outcome.result == ElectionResult::not_needed) return;
      elections.partitions.push_back(std::move(outcome));
    });
    return elections;
  }
  bool suggested = false;
  for (const TopicPartition& name : *request.partitions) {
    if (metadata.partition(name) != nullptr) {
      elections.partitions.push_back(
          RequestedElection(draft, request, by, *metadata.topic(name.topic), name.partition).run());
      continue;
    }
    // Looking for a similar name is too slow to do for thousands.
    const bool terse = metadata.topic(name.topic) == nullptr && std::exchange(suggested, true);
    elections.partitions.push_back(
        {name.topic, name.partition, ElectionResult::unknown_partition, std::nullopt,
         terse ? fmt::format("Topic '{}' does not exist.", printable(name.topic))
               : find_partition(metadata, name).error().message});
  }
  return elections;
}

void elect_all_preferred(Draft& draft) {
  BrokerList just_back;
  for (const auto& [id, broker] : draft.metadata().brokers) {
    const bool had_failed =
        broker.stop_reason != Reason::none && broker.stop_reason != Reason::controlled_shutdown;
    // A time in the future is from a wrong clock, which must not hold elections back for ever.
    const Duration up_for = draft.now() - broker.since;
    if (had_failed && std::chrono::abs(up_for) < wait_after_failure) just_back.push_back(id);
  }
  draft.metadata().for_each_partition(
      [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
        if (contains(just_back, state.replicas.front())) return;
        elect_preferred(draft, topic, index, {Reason::periodic_preferred_election});
      });
}

void retry_elections(Draft& draft) {
  auto& reports = draft.log_reports();
  const Topic* topic = nullptr;
  TopicPolicy policy;
  for (auto entry = reports.begin(); entry != reports.end();) {
    const PartitionKey key = entry->first;
    if (topic == nullptr || topic->id != key.topic) {
      topic = draft.metadata().topic(key.topic);
      if (topic != nullptr) policy = topic_policy(draft.metadata(), *topic);
    }
    const bool leaderless = topic != nullptr && !topic->partitions[key.index].leader;
    entry = leaderless ? std::next(entry) : reports.erase(entry);
    // Only unclean election waits on a timer; the others are triggered by a report or a restart.
    if (leaderless && policy.unclean_election) {
      settle_partition(draft, *topic, key.index, policy, {Reason::unclean_election});
    }
  }
}

}  // namespace regent
