#include "tests/sim/seeds/run.h"

#include <algorithm>

#include "tests/sim/checks/violation.h"
#include "tests/sim/cluster/recovery.h"
#include "tests/sim/seeds/administrator.h"
#include "tests/sim/seeds/chaos.h"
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
  Chaos chaos(cluster, plan);
  cluster.scheduler.run_for(plan.length);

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

  RunTotals totals{cluster.scheduler.steps(), chaos.injected_faults(),
                   administrator.accepted_requests()};
  for (const Workload& workload : workloads)
    totals.acknowledged_batches += workload.acknowledged_batches();
  return totals;
}

}  // namespace regent::sim
