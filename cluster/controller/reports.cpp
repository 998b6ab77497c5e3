#include "cluster/controller/decisions.h"
#include "cluster/controller/leadership.h"
#include "cluster/controller/settle.h"

namespace regent {
namespace {

/// The partition, if `from` is one of its replicas and speaks of its present epoch.
const PartitionState* reported_on(const Draft& draft, BrokerId from, const PartitionKey& key,
                                  LeaderEpoch epoch) {
  const PartitionState* state = draft.metadata().partition(key);
  const bool current =
      state != nullptr && state->leader_epoch == epoch && contains(state->replicas, from);
  return current ? state : nullptr;
}

/// The proposed ISR, if each added member may follow and is still the incarnation that fetched.
std::optional<BrokerList> acceptable_isr(const Metadata& metadata, const PartitionState& state,
                                         const IsrProposal& proposal) {
  BrokerList isr;
  for (const IsrMember& member : proposal.isr) {
    const BrokerRecord* broker = metadata.broker(member.broker);
    const bool may_join = broker != nullptr && broker->can_follow() &&
                          broker->incarnation == member.incarnation &&
                          contains(state.replicas, member.broker);
    if (contains(isr, member.broker) || !(may_join || contains(state.isr, member.broker))) {
      return std::nullopt;
    }
    isr.push_back(member.broker);
  }
  if (!contains(isr, *state.leader)) return std::nullopt;
  return united(among(state.isr, isr), isr);  // Those who stay keep their order.
}

void take(Draft& draft, BrokerId from, const IsrProposal& proposal) {
  const PartitionState* current = draft.metadata().partition(proposal.partition);
  if (current == nullptr || current->version != proposal.version || current->leader != from) return;

  PartitionState state = *current;
  if (const auto isr = acceptable_isr(draft.metadata(), state, proposal)) set_isr(state, *isr);
  const BrokerList joined = without(state.isr, current->isr);
  const BrokerList left = without(current->isr, state.isr);
  Cause cause{joined.empty() ? Reason::follower_lagging : Reason::follower_caught_up};
  if (joined.size() + left.size() == 1) cause.broker = united(joined, left).front();
  draft.update_partition(*draft.metadata().topic(proposal.partition.topic),
                         proposal.partition.index, std::move(state), cause,
                         {Draft::Force::new_version});

  // A leader that stayed only because no other replica was in sync can now hand over.
  const BrokerRecord& leader = *draft.metadata().broker(from);
  const Reason handover = leader.liveness == Liveness::stopping ? Reason::controlled_shutdown
                          : leader.disk_full                    ? Reason::disk_full
                                                                : Reason::drain;
  settle_partition(draft, proposal.partition, {handover, from});
}

void take(Draft& draft, BrokerId from, const LogReport& report) {
  const PartitionState* state = reported_on(draft, from, report.partition, report.epoch);
  if (state == nullptr || state->leader) return;
  draft.log_reports()[report.partition][from] = report;
  settle_partition(draft, report.partition, {Reason::broker_start, from});
}

void take(Draft& draft, BrokerId from, const DamageReport& report) {
  const PartitionState* current = reported_on(draft, from, report.partition, report.epoch);
  if (current == nullptr) return;
  const Topic& topic = *draft.metadata().topic(report.partition.topic);
  const Cause cause{Reason::log_damaged, from};
  HistoryEvent event = draft.event(EventKind::broker, cause,
                                   fmt::format("its copy is damaged at offset {}", report.offset));
  event.topic = topic.name;
  event.partition = report.partition.index;
  draft.note(std::move(event));

  PartitionState state = *current;
  disqualify(state, from);
  elect_cleanly(state, draft.metadata().brokers);
  // The new epoch makes the leader forget how far this replica had got.
  draft.update_partition(topic, report.partition.index, std::move(state), cause,
                         {Draft::Force::new_epoch});
}

void take(Draft& draft, BrokerId from, const WatermarkReport& report) {
  const PartitionState* current = reported_on(draft, from, report.partition, report.epoch);
  if (current == nullptr || current->leader != from) return;
  if (current->watermark && current->watermark->offset >= report.offset) return;
  PartitionState state = *current;
  state.watermark = Watermark{report.offset, draft.now()};
  // No new version: it would void the leader's ISR proposals.
  const std::string& topic = draft.metadata().topic(report.partition.topic)->name;
  draft.put(PartitionUpdate{{topic, report.partition.index}, std::move(state)});
}

void take(Draft& draft, BrokerId from, const SetAsideReport& report) {
  HistoryEvent event =
      draft.event(EventKind::records_set_aside, {report.reason, from},
                  fmt::format("offsets {}-{} are in {}", report.first_offset,
                              report.first_offset + report.records - 1, report.path));
  event.topic = report.partition.topic;
  event.partition = report.partition.partition;
  event.records = report.records;
  draft.note(std::move(event));
}

void take(Draft& draft, BrokerId from, const DiskReport& report) {
  BrokerRecord broker = *draft.metadata().broker(from);
  if (std::exchange(broker.disk_full, report.full) == report.full) return;
  const Cause cause{report.full ? Reason::disk_full : Reason::disk_freed, from};
  draft.put(broker,
            draft.event(EventKind::broker, cause, report.full ? "out of space" : "has space"));
  settle_broker(draft, from, cause);
}

void take(Draft& draft, BrokerId from, const SpaceWanted& report) {
  purge_deleted_topic(draft, report.topic, {Reason::disk_full, from});
}

}  // namespace

void take_report(Draft& draft, BrokerId from, const Report& report) {
  REGENT_CHECK(draft.metadata().is_up(from) || std::holds_alternative<SetAsideReport>(report));
  std::visit([&](const auto& alternative) { take(draft, from, alternative); }, report);
}

}  // namespace regent
