#include "tests/sim/seeds/run_plan.h"

namespace regent::sim {

namespace {

// Small sizes and short timeouts, so that a short run rolls segments and shrinks ISRs.
ConfigMap draw_settings(Random& random, const RunPlan& plan) {
  ConfigMap settings{
      {"min.insync.replicas", plan.least_copies() == 1 && random.percent(30) ? "1" : "2"},
      {"replica.lag.time.max.ms", random.pick({"700", "2000", "10000"})},
      {"replica.fetch.max.bytes", random.pick({"1", "600", "1048576", "1048576"})},
      {"log.segment.bytes", random.pick({"1500", "6000", "1073741824"})},
      {"log.index.interval.bytes", random.pick({"200", "4096"})},
      {"leader.imbalance.check.interval.seconds", random.pick({"2", "7", "300"})},
      {"regent.disk.stall.timeout.ms", random.pick({"1500", "30000"})},
      {"broker.session.timeout.ms", random.pick({"700", "1500", "1500", "4000"})},
      {"log.retention.check.interval.ms", random.pick({"100", "2000"})},
      {"log.cleaner.backoff.ms", random.pick({"100", "2000"})},
      {"offsets.topic.num.partitions", "1"},
      {"offsets.topic.segment.bytes", "1000"},
      {"regent.deleted.topic.retention.ms", random.pick({"0", "4000", "86400000"})},
  };
  if (random.percent(15))
    settings["regent.refill.throttled.rate"] = std::to_string(30 * plan.bytes_per_second());
  if (plan.damage == Damage::power_cuts_when_flushed) settings["log.flush.interval.messages"] = "1";
  if (plan.damage == Damage::unlimited && random.percent(40))
    settings["unclean.leader.election.enable"] = "true";
  return settings;
}

void draw_cleaning(Random& random, ClusterOptions& cluster) {
  const Cleaning cleaning = cluster.cleaning =
      random.pick<Cleaning>({{}, {}, {}, {true, false}, {false, true}, {true, true}});
  if (!cleaning.deletes && !cleaning.compacts) return;
  cluster.settings.insert({
      {"log.cleanup.policy",
       cleaning.compacts ? (cleaning.deletes ? "compact,delete" : "compact") : "delete"},
      {"log.retention.ms", random.pick({"-1", "3000"})},
      {"log.retention.bytes", random.pick({"-1", "2000"})},
      {"log.cleaner.max.compaction.lag.ms", random.pick({"1500", "1000000"})},
      {"log.cleaner.dedupe.buffer.size", random.pick({"400", "1000000"})},
  });
}

}  // namespace

RunPlan plan_run(std::uint64_t seed) {
  Random random(seed);
  RunPlan plan;
  plan.damage = random.pick({Damage::none, Damage::one_at_a_time, Damage::one_at_a_time,
                             Damage::power_cuts_when_flushed, Damage::unlimited});
  plan.write_gap = random.pick<Duration>({80ms, 200ms, 500ms, 1500ms});
  plan.cluster = {
      .seed = random.next(),
      .brokers = random.pick({3, 3, 4, 5}),
      .loss = plan.damage == Damage::unlimited ? Loss::only_if_recorded : Loss::forbidden,
      .settings = draw_settings(random, plan),
      .commit_bytes = random.pick<std::size_t>({1, 2000, max_commit_bytes})};
  draw_cleaning(random, plan.cluster);
  if (random.percent(25)) plan.cluster.log_dirs.emplace_back("/more");
  if (random.percent(50)) plan.store_session_timeout = random.pick<Duration>({1s, 6s});
  plan.socket_buffer_bytes = random.pick<std::size_t>({0, 64 * kibibyte, 64 * kibibyte});
  plan.cold_read_percent = random.pick({0, 0, 20});
  plan.has_group = random.percent(40);
  plan.length = 25s;
  plan.fault_gap = random.pick<Duration>({400ms, 1s, 2500ms, 5s});
  plan.admin_gap = random.pick<Duration>({300ms, 1s, 3s, 10s});
  return plan;
}

std::string describe(const RunPlan& plan) {
  std::string text =
      fmt::format("{} brokers, damage {}, a store {} sessions, commits of {} bytes",
                  plan.cluster.brokers, name_of(plan.damage),
                  plan.store_session_timeout ? "with" : "without", plan.cluster.commit_bytes);
  for (const auto& [key, value] : plan.cluster.settings) text += fmt::format(", {}={}", key, value);
  return text;
}

}  // namespace regent::sim
