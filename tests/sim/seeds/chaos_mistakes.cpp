#include "cluster/base/logging.h"
#include "tests/sim/seeds/chaos.h"

namespace regent::sim {

void Chaos::set_wrong_clock(Machine& /*victim*/) {
  const Duration error = random_.pick<Duration>({8 * 24h, 400 * 24h, -8 * 24h});
  log_info("the clock of {} is off by {} hours", ill_kept_.host(), error / 1h);
  kill(ill_kept_);
  ill_kept_.set_clock_error(error);
  ill_kept_.start();
  ill_kept_.set_clock_error(0ms);  // Mended at its next start.
  // Without a second broker to tell it the time, one that is behind refuses what clients write.
  cluster_.scheduler.after(6s, lifetime_.guard([this] { kill(ill_kept_); }));
}

void Chaos::mistype_file(Machine& /*victim*/) {
  const auto [key, value] =
      random_.pick<std::pair<std::string, std::string>>({{"log.retention.ms", "168"},
                                                         {"log.retention.bytes", "1"},
                                                         {"log.cleanup.policy", "compact,delete"},
                                                         {"offsets.retention.minutes", "1"}});
  log_info("the file of {} has {}={}", ill_kept_.host(), key, value);
  ill_kept_.file()[key] = value;
  kill(ill_kept_);
}

void Chaos::unmount_disk(Machine& victim) {
  if (victim.has_unmounted() || !budget_.spend_on(victim.id())) return;
  const std::vector<std::string>& all = plan_.cluster.log_dirs;
  for (const std::string& path : random_.percent(50) ? all : std::vector{random_.pick(all)}) {
    victim.unmount(path);
  }
  restart_eventually(victim);
  budget_.hold();
  eventually([this, &victim] {
    victim.remount_all();
    budget_.release();
  });
}

}  // namespace regent::sim
