#pragma once

#include "tests/sim/seeds/damage_budget.h"

namespace regent::sim {

/// Injects faults at random, each for a while, and restarts brokers that have exited. A run uses a
/// random part of the kinds of fault, since some hide the bugs that others would find.
class Chaos {
 public:
  Chaos(Cluster& cluster, const RunPlan& plan);

  /// Ends all faults and injects no more.
  void heal();
  std::int64_t injected_faults() const { return injected_; }

 private:
  using Fault = void (Chaos::*)(Machine&);

  void strike_and_rest();
  void strike(Machine& victim);
  void supervise();
  /// Leaders and the controller are the likeliest.
  Machine& choose_victim();
  std::string other_host(const Machine& victim);
  /// Runs `task` when a fault should end: after a blink, or after every timeout has passed.
  void eventually(Task task);
  void restart_eventually(Machine& machine);

  // Processes (chaos.cpp).
  void kill(Machine& victim);
  void kill_all(Machine& victim);
  void kill_mid_write(Machine& victim);
  void terminate(Machine& victim);
  void pause(Machine& victim);

  // The network and the store (chaos_links.cpp).
  void isolate(Machine& victim);
  void cut_link(Machine& victim);
  void cut_one_way(Machine& victim);
  void cut_from_controller(Machine& victim);
  void delay_link(Machine& victim);
  void reset_connections(Machine& victim);
  void black_hole(Machine& victim);
  void lose_store(Machine& victim);
  void miss_store_news(Machine& victim);
  void stop_store(Machine& victim);
  void slow_store(Machine& victim);
  void confuse_store(Machine& victim);
  void expire_session(Machine& victim);

  // Disks (chaos_disks.cpp).
  void cut_power(Machine& victim);
  void cut_power_mid_write(Machine& victim);
  void cut_all_power(Machine& victim);
  void wipe_disk(Machine& victim);
  void corrupt_segment(Machine& victim);
  void fill_disk(Machine& victim);
  void fail_disk(Machine& victim);
  void stall_disk(Machine& victim);

  // People (chaos_mistakes.cpp). The first two always befall the same broker.
  void set_wrong_clock(Machine& victim);
  void mistype_file(Machine& victim);
  void unmount_disk(Machine& victim);

  Cluster& cluster_;
  const RunPlan& plan_;
  Random& random_;
  DamageBudget budget_;
  Machine& ill_kept_ = cluster_.machine(random_.pick(cluster_.ids()));
  std::vector<Fault> faults_;
  std::set<BrokerId> restarting_;
  std::int64_t injected_ = 0;
  Lifetime lifetime_;
};

}  // namespace regent::sim
