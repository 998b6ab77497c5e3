#include "tests/sim/cluster/cluster.h"

#include "cluster/base/logging.h"

namespace regent::sim {

Cluster::Cluster(const ClusterOptions& options)
    : World(options.seed, options.loss), cleaning(options.cleaning) {
  if (options.trace) {
    set_log_sink([this](LogLevel /*level*/, std::string_view line) {
      fmt::print("{:10.6f} {:9} {}\n", std::chrono::duration<double>(scheduler.now()).count(),
                 scheduler.actor, line);
    });
  }
  store.on_commit = [this](BrokerId writer, ControllerEpoch epoch, const auto& writes) {
    checker.note_commit(writer, epoch, writes);
    if (after_commit) after_commit(writer);
  };
  for (int number = 1; number <= options.brokers; ++number) {
    const BrokerId id = ids_.emplace_back(BrokerId{number});
    BrokerConfig config{.id = id,
                        .listener = endpoint_of(id),
                        .advertised = endpoint_of(id),
                        .log_dirs = options.log_dirs,
                        .file = options.settings};
    config.commit_bytes = options.commit_bytes;
    machines_.emplace_back(*this, std::move(config));
  }
}

Cluster::~Cluster() { set_log_sink(nullptr); }

std::optional<BrokerId> Cluster::controller() const {
  const std::optional<SeatHolder>& holder = store.seat().holder;
  return holder ? std::optional(holder->broker) : std::nullopt;
}

void Cluster::set_cut(BrokerId broker, const BrokerList& others, bool cut) {
  log_info("{} broker {} and {}", cut ? "cut between" : "mended between", broker,
           to_string(others));
  for (const BrokerId other : without(others, {broker})) {
    network.set_cut(machine(broker).host(), machine(other).host(), cut);
    network.set_cut(machine(other).host(), machine(broker).host(), cut);
  }
}

void Cluster::heal() {
  log_info("all faults end");
  network.mend();
  store.choose_fate = nullptr;
  store.longest_latency = SimStore::usual_latency;
  after_commit = nullptr;
  for (Machine& machine : machines_) {
    store.set_reachable(machine.id(), true);
    store.set_deaf(machine.id(), false);
    machine.remount_all();
    machine.disk().heal();
    machine.stall_disk(false);
    machine.set_halt_cuts_power(false);
    machine.resume();
  }
}

}  // namespace regent::sim
