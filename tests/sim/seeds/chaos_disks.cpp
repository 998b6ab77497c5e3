#include "cluster/base/logging.h"
#include "tests/sim/cluster/recovery.h"
#include "tests/sim/seeds/chaos.h"

namespace regent::sim {

void Chaos::cut_power(Machine& victim) {
  if (!budget_.allows_any_power_cut() && !budget_.spend_on(victim.id())) return;
  victim.lose_power();
  restart_eventually(victim);
}

void Chaos::cut_power_mid_write(Machine& victim) {
  if (!budget_.allows_any_power_cut() && !budget_.spend_on(victim.id())) return;
  kill_mid_write(victim);
  victim.set_halt_cuts_power(true);
  budget_.hold();
  eventually([this, &victim] {
    victim.set_halt_cuts_power(false);
    budget_.release();
  });
}

void Chaos::cut_all_power(Machine& /*victim*/) {
  if (!budget_.allows_any_power_cut()) return;
  for (Machine& machine : cluster_.machines()) cut_power(machine);
}

void Chaos::wipe_disk(Machine& victim) {
  if (!budget_.spend_on(victim.id())) return;
  kill(victim);
  log_info("the disk of {} is wiped", victim.host());
  victim.disk().wipe();
}

// Only while the broker is down: checksums are verified once after each start.
void Chaos::corrupt_segment(Machine& victim) {
  const std::vector<std::string> paths = segment_files(victim, random_.pick(workload_partitions));
  if (paths.empty() || !budget_.spend_on(victim.id())) return;
  const std::string path = random_.percent(50) ? paths.back() : random_.pick(paths);
  const std::int64_t size = std::ssize(victim.disk().contents(path));
  if (size == 0) return;
  kill(victim);
  const auto position = random_.between<std::int64_t>(0, size - 1);
  const bool cut = random_.percent(40);
  log_info("{} on {} is {} at byte {} of {}", path, victim.host(), cut ? "cut" : "corrupted",
           position, size);
  cut ? victim.disk().cut_file(path, position) : victim.disk().flip_byte(path, position);
}

void Chaos::fill_disk(Machine& victim) {
  log_info("the disk of {} fills up", victim.host());
  // With any capacity at all, giving up the reserve makes room again.
  victim.disk().set_capacity(
      random_.percent(50) ? 0 : victim.disk().used_bytes() + random_.between(0, 500));
  eventually([&victim] { victim.disk().set_capacity(std::nullopt); });
}

void Chaos::fail_disk(Machine& victim) {
  if (!budget_.spend_on(victim.id())) return;
  const bool syncs = random_.percent(50);
  log_info("{} on {} will fail", syncs ? "syncs" : "writes", victim.host());
  const int count = random_.pick({1, 1, 1000});
  syncs ? victim.disk().fail_syncs(count) : victim.disk().fail_writes(count);
  budget_.hold();
  eventually([this, &victim] {
    victim.disk().heal();
    budget_.release();
  });
}

void Chaos::stall_disk(Machine& victim) {
  victim.stall_disk(true);
  eventually([&victim] { victim.stall_disk(false); });
}

}  // namespace regent::sim
