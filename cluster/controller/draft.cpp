#include "cluster/controller/draft.h"

namespace regent {
namespace {

/// Keeps a page of history well inside one commit.
constexpr std::size_t longest_event_text = 500;

BrokerList leader_list(std::optional<BrokerId> leader) {
  return leader ? BrokerList{*leader} : BrokerList{};
}

}  // namespace

Revision ControllerState::told_up_to(BrokerId broker) const {
  const BrokerRecord* known = metadata.broker(broker);
  if (known == nullptr) return metadata.cluster.revision;
  if (!known->is_up()) return known->told_up_to;
  return admitted.contains(broker) ? metadata.cluster.revision : inherited_revision;
}

void Draft::raise_revision() {
  if (steps_.empty() || !metadata().cluster.has_safeguards()) return;
  ClusterRecord cluster = metadata().cluster;
  ++cluster.revision;
  put(std::move(cluster));
}

std::map<BrokerId, LogEnd> Draft::reported_logs(const Topic& topic, PartitionIndex index) const {
  std::map<BrokerId, LogEnd> logs;
  const auto reports = state_.log_reports.find({topic.id, index});
  if (reports == state_.log_reports.end()) return logs;
  for (const auto& [broker, report] : reports->second) {
    const bool current = report.epoch == topic.partitions[index].leader_epoch;
    if (current && metadata().is_up(broker)) logs[broker] = report.log;
  }
  return logs;
}

HistoryEvent Draft::event(EventKind kind, const Cause& cause, std::string detail) const {
  if (detail.size() > longest_event_text) detail = detail.substr(0, longest_event_text) + "...";
  return {.time = now_,
          .kind = kind,
          .reason = cause.reason,
          .broker = cause.broker,
          .detail = std::move(detail),
          .requested_by = cause.requested_by.substr(0, longest_event_text)};
}

const PlacementCounts& Draft::placement() const {
  return state_.placement ? *state_.placement : state_.placement.emplace(metadata());
}

const MoveIndex& Draft::moves() const {
  return state_.moves ? *state_.moves : state_.moves.emplace(metadata());
}

void Draft::update_indexes(const Change& change) {
  if (const auto* update = std::get_if<PartitionUpdate>(&change)) {
    reindex(update->partition, metadata().partition(update->partition), &update->state);
  } else if (const auto* grown = std::get_if<TopicUpdate>(&change)) {
    auto index = static_cast<PartitionIndex>(grown->partition_count - std::ssize(grown->added));
    for (const PartitionState& added : grown->added)
      reindex({grown->name, index++}, nullptr, &added);
  } else if (const auto* removal = std::get_if<TopicRemoval>(&change)) {
    PartitionIndex index = 0;
    for (const PartitionState& gone : metadata().topic(removal->name)->partitions) {
      reindex({removal->name, index++}, &gone, nullptr);
    }
  }
}

void Draft::reindex(const TopicPartition& name, const PartitionState* old,
                    const PartitionState* state) {
  if (state_.moves) {
    if (old != nullptr) state_.moves->remove(name, *old);
    if (state != nullptr) state_.moves->add(name, *state);
  }
  const bool stays =
      old != nullptr && state != nullptr && eventual_replicas(*old) == eventual_replicas(*state);
  if (!state_.placement || stays) return;
  if (old != nullptr) state_.placement->count(*old, -1);
  if (state != nullptr) state_.placement->count(*state, 1);
}

void Draft::put(Change change) {
  touched_moves_ = touched_moves_ || std::holds_alternative<JobUpdate>(change) ||
                   std::holds_alternative<TopicRemoval>(change);
  update_indexes(change);
  regent::apply(state_.metadata, change);
  steps_.push_back({std::move(change), {}});
}

void Draft::put(Change change, HistoryEvent event) {
  put(std::move(change));
  steps_.back().events.push_back(std::move(event));
}

void Draft::note(HistoryEvent event) { steps_.push_back({std::nullopt, {std::move(event)}}); }

void Draft::update_partition(const Topic& topic, PartitionIndex index, PartitionState next_state,
                             const Cause& cause, const PartitionEdit& edit) {
  const PartitionState& old = topic.partitions[index];
  if (next_state == old && edit.force == Force::nothing) return;
  REGENT_CHECK(next_state.leader ? contains(next_state.isr, *next_state.leader)
                                 : next_state.isr.empty());

  std::vector<HistoryEvent> events;
  const auto tell = [&](EventKind kind, BrokerList from, BrokerList to) -> HistoryEvent& {
    HistoryEvent& told = events.emplace_back(event(kind, cause));
    told.topic = topic.name;
    told.partition = index;
    told.from = std::move(from);
    told.to = std::move(to);
    return told;
  };
  if (next_state.replicas != old.replicas) {
    tell(EventKind::replicas, old.replicas, next_state.replicas);
  }
  if (next_state.leader != old.leader) {
    if (old.leader) next_state.previous_leader = old.leader;
    next_state.leader_reason = cause.reason;
    next_state.leader_since = now_;
    HistoryEvent& told =
        tell(EventKind::leader, leader_list(old.leader), leader_list(next_state.leader));
    told.possible_loss = next_state.lossy_epoch != old.lossy_epoch;
    told.records = edit.records_lost;
  }
  if (next_state.isr != old.isr) {
    next_state.isr_reason = cause.reason;
    next_state.isr_since = now_;
    tell(EventKind::isr, old.isr, next_state.isr);
  }

  // A removed replica deletes its log, so a new epoch must make the leader forget its position.
  const bool lost_replica = !without(old.replicas, next_state.replicas).empty();
  if (next_state.leader != old.leader || lost_replica || edit.force == Force::new_epoch) {
    next_state.leader_epoch = next(old.leader_epoch);
  }
  next_state.version = next(old.version);
  touched_moves_ = touched_moves_ || old.reassignment || next_state.reassignment;

  put(PartitionUpdate{{topic.name, index}, std::move(next_state)});
  steps_.back().events = std::move(events);
}

}  // namespace regent
