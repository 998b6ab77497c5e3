#include "cluster/controller/decisions.h"
#include "cluster/controller/settle.h"

namespace regent {

void finish_earlier_decisions(Draft& draft, BrokerId controller, std::optional<BrokerId> previous,
                              Reason reason) {
  if (draft.metadata().cluster.id.empty()) {
    draft.put(ClusterRecord{.id = to_string(draft.fresh_id())});
  }
  HistoryEvent event = draft.event(EventKind::controller, {reason, controller});
  if (previous) event.from = {*previous};
  event.to = {controller};
  draft.note(std::move(event));

  // A partly committed delete or undelete leaves the topic both live and deleted. Keep it live.
  for (const auto& [id, name] : draft.metadata().topic_names) {
    const auto deleted = draft.metadata().deleted.find(id);
    if (deleted == draft.metadata().deleted.end()) continue;
    draft.put(DeletionForgotten{id, deleted->second.record.partition_count});
  }

  // Broker by broker first, so that each change carries the reason it would have had.
  for (const auto& [id, broker] : draft.metadata().brokers) {
    if (broker.can_follow() && !broker.drained) continue;
    const Reason why = !broker.is_up()                         ? broker.stop_reason
                       : broker.liveness == Liveness::stopping ? Reason::controlled_shutdown
                       : broker.disk_full                      ? Reason::disk_full
                                                               : Reason::drain;
    settle_broker(draft, id, {why, id});
  }
  settle_all(draft, {Reason::broker_start});
  advance_jobs(draft);
}

}  // namespace regent
