#include "tests/sim/seeds/chaos.h"

#include "cluster/base/logging.h"
#include "tests/sim/seeds/workload.h"

namespace regent::sim {

Chaos::Chaos(Cluster& cluster, const RunPlan& plan)
    : cluster_(cluster), plan_(plan), random_(cluster.random()), budget_(cluster, plan.damage) {
  // A fault listed twice is twice as likely.
  faults_ = {&Chaos::kill,
             &Chaos::kill,
             &Chaos::kill_all,
             &Chaos::kill_mid_write,
             &Chaos::terminate,
             &Chaos::pause,
             &Chaos::pause,
             &Chaos::isolate,
             &Chaos::cut_link,
             &Chaos::cut_one_way,
             &Chaos::cut_from_controller,
             &Chaos::delay_link,
             &Chaos::reset_connections,
             &Chaos::black_hole,
             &Chaos::lose_store,
             &Chaos::miss_store_news,
             &Chaos::stop_store,
             &Chaos::slow_store,
             &Chaos::confuse_store,
             &Chaos::expire_session,
             &Chaos::cut_power,
             &Chaos::cut_power,
             &Chaos::cut_power_mid_write,
             &Chaos::cut_all_power,
             &Chaos::wipe_disk,
             &Chaos::corrupt_segment,
             &Chaos::fill_disk,
             &Chaos::fail_disk,
             &Chaos::stall_disk,
             &Chaos::set_wrong_clock,
             &Chaos::mistype_file,
             &Chaos::unmount_disk};
  random_.shuffle(faults_);
  faults_.resize(random_.between<std::size_t>(3, faults_.size()));

  // The worst moment for a fault is between a decision and its delivery.
  cluster_.after_commit = [this, chance = random_.pick({0, 3, 10})](BrokerId writer) {
    if (!random_.percent(chance)) return;
    cluster_.scheduler.after(0us, lifetime_.guard([this, writer] {
      strike(random_.percent(50) ? cluster_.machine(writer) : choose_victim());
    }));
  };
  strike_and_rest();
  supervise();
}

void Chaos::heal() {
  lifetime_.reset();
  cluster_.heal();
}

void Chaos::strike_and_rest() {
  const Micros gap = random_.between(0ms, random_.percent(20) ? 50ms : plan_.fault_gap);
  cluster_.scheduler.after(gap, lifetime_.guard([this] {
    strike(choose_victim());
    strike_and_rest();
  }));
}

void Chaos::strike(Machine& victim) {
  ++injected_;
  (this->*random_.pick(faults_))(victim);
}

void Chaos::supervise() {
  for (Machine& machine : cluster_.machines()) {
    if (!machine.is_running()) restart_eventually(machine);
  }
  cluster_.scheduler.after(200ms, lifetime_.guard([this] { supervise(); }));
}

Machine& Chaos::choose_victim() {
  std::optional<BrokerId> chosen;
  const PartitionState* partition = cluster_.stored().partition(random_.pick(workload_partitions));
  if (random_.percent(20)) {
    chosen = cluster_.controller();
  } else if (random_.percent(40) && partition != nullptr) {
    chosen = partition->leader;
  }
  return cluster_.machine(chosen.value_or(random_.pick(cluster_.ids())));
}

std::string Chaos::other_host(const Machine& victim) {
  if (random_.percent(15)) return Workload::host;
  return endpoint_of(random_.pick(without(cluster_.ids(), {victim.id()}))).host;
}

void Chaos::eventually(Task task) {
  const Micros wait = random_.between(0ms, random_.pick<Micros>({30ms, 1s, 3s, 6s}));
  cluster_.scheduler.after(wait, lifetime_.guard(std::move(task)));
}

void Chaos::restart_eventually(Machine& machine) {
  if (!restarting_.insert(machine.id()).second) return;
  eventually([this, &machine] {
    restarting_.erase(machine.id());
    machine.start();
  });
}

void Chaos::kill(Machine& victim) {
  victim.kill();
  restart_eventually(victim);
}

void Chaos::kill_all(Machine& /*victim*/) {
  for (Machine& machine : cluster_.machines()) kill(machine);
}

void Chaos::kill_mid_write(Machine& victim) {
  log_info("{} will die during a change to its disk", victim.host());
  victim.disk().halt_after(random_.between(0, 12));
}

void Chaos::terminate(Machine& victim) { victim.terminate(); }

void Chaos::pause(Machine& victim) {
  cluster_.random().percent(70) ? victim.pause() : victim.block_loop();
  eventually([&victim] { victim.resume(); });
}

}  // namespace regent::sim
