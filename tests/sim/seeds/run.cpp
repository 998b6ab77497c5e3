#include "tests/sim/seeds/run.h"

#include <algorithm>

#include "tests/sim/checks/violation.h"
#include "tests/sim/cluster/recovery.h"
#include "tests/sim/seeds/administrator.h"
#include "tests/sim/seeds/chaos.h"
#include "tests/sim/seeds/group_committer.h"
#include "tests/sim/seeds/workload.h"

namespace regent::sim {

RunTotals run(const RunPlan& plan) {
  Cluster cluster(plan.cluster);
  cluster.store.session_timeout = plan.store_session_timeout;
  cluster.network.socket_buffer_bytes = plan.socket_buffer_bytes;
  for (Machine& machine : cluster.machines())
    machine.disk().set_cold_read_percent(plan.cold_read_percent);
  await_recovery(cluster);

  Administrator administrator(cluster, plan);
  std::deque<Workload> workloads;
  for (const TopicPartition& partition : workload_partitions)
    workloads.emplace_back(cluster, plan, partition);
  std::optional<GroupCommitter> group;
  if (plan.has_group) group.emplace(cluster, workload_partitions.front());
  Chaos chaos(cluster, plan);
  const Micros until_copy = cluster.random().between(0ms, plan.length);
  cluster.scheduler.run_for(until_copy);
  const StoreContents old_store = cluster.store.contents();
  cluster.scheduler.run_for(plan.length - until_copy);

  if (group) group->stop();
  administrator.stop();
  chaos.heal();
  for (Workload& workload : workloads) workload.finish();
  // What was sent before the healing may still arrive, so wait for the last of it.
  const Micros quiet = cluster.scheduler.now() + SimStore::longest_straggle;
  await(cluster, [&]() -> std::optional<std::string> {
    administrator.revive_lost_partitions();
    if (auto problem = unrecovered(cluster)) return problem;
    if (!administrator.is_idle()) return "an admin request is still unanswered";
    if (!std::ranges::all_of(workloads, &Workload::is_idle)) return "a producer is still waiting";
    return cluster.scheduler.now() < quiet ? std::optional("waiting") : std::nullopt;
  });
  verify_everything(cluster);
  if (cluster.random().percent(10)) {
    verify_old_store_is_refused(cluster, old_store);
    verify_everything(cluster);
  }
  if (group && plan.cluster.loss == Loss::forbidden) group->verify();

  RunTotals totals{cluster.scheduler.steps(), chaos.injected_faults(),
                   administrator.accepted_requests()};
  for (const Workload& workload : workloads)
    totals.acknowledged_batches += workload.acknowledged_batches();
  return totals;
}

}  // namespace regent::sim
