// Random faults against the quorum. REGENT_QUORUM_SEEDS=FIRST-LAST runs other seeds.

#include <algorithm>

#include "tests/unit/quorum/simulated_quorum.h"

namespace regent::sim {
namespace {

using SimBroker = SimulatedQuorum::Broker;

void strike_process(SimBroker& victim, Random& random) {
  switch (random.between(0, 5)) {
    case 0:
      return victim.kill();
    case 1:
      return victim.lose_power();
    case 2:
      return victim.loop().pause();
    case 3:
      return victim.loop().stall_work(true);
    case 4:
      return victim.control([](QuorumControl& quorum) { quorum.hand_over([] {}); });
    default:
      victim.kill();
      return victim.start();
  }
}

void strike_disk(SimBroker& victim, Random& random) {
  switch (random.between(0, 2)) {
    case 0:
      return victim.disk.fail_syncs(random.between(1, 3));
    case 1:
      return victim.disk.fail_writes(random.between(1, 6));
    default:
      return victim.disk.set_capacity(0);
  }
}

void strike_links(SimulatedQuorum& world, const SimBroker& victim, Random& random) {
  const std::string& host = victim.config.advertised.host;
  const int kind = random.between(0, 4);
  for (const SimBroker& other : world.brokers) {
    const std::string& peer = other.config.advertised.host;
    if (peer == host || random.percent(25)) continue;
    if (kind <= 1) world.network.set_cut(host, peer, true);
    if (kind == 1) world.network.set_cut(peer, host, true);
    if (kind == 2) world.network.set_delay(host, peer, 400ms);
    if (kind == 3) world.network.reset_connections(host, peer, 70);
    if (kind == 4) world.network.black_hole_connections(host, peer, 50);
  }
}

void change_voters(SimBroker& leader, const SimBroker& other, bool may_remove) {
  const QuorumStatus seen = *leader.health().quorum;
  const VoterAddress voter{other.config.id, other.config.advertised};
  const bool adds = seen.voter(voter.broker) == nullptr;
  // Three stay, which can lose a disk, and two of the first, through whom the rest are found.
  const BrokerList left = without(seen.counted(), {voter.broker});
  const bool removable = may_remove && left.size() >= 3 && raw(voter.broker) > 2;
  if (!adds && !removable) return;
  leader.control([=](QuorumControl& quorum) {
    adds ? quorum.add_voter(voter, {}) : quorum.remove_voter(voter.broker, {});
  });
}

/// Faults that pile up, and may leave no majority for a while.
void stormy_spell(SimulatedQuorum& world, bool one_is_wiped) {
  Random& random = world.scheduler.random();
  const auto anyone = [&]() -> SimBroker& { return world.broker(random.between(1, 5)); };
  for (int blows = random.between(2, 12); blows > 0; --blows) {
    const auto controller = std::ranges::find_if(world.brokers, &SimBroker::is_controller);
    SimBroker& victim =
        controller != world.brokers.end() && random.percent(50) ? *controller : anyone();
    const int kind = random.between(0, 9);
    if (!victim.is_running()) {
      victim.start();
    } else if (kind < 4) {
      strike_process(victim, random);
    } else if (kind < 5) {
      strike_disk(victim, random);
    } else if (kind < 7) {
      strike_links(world, victim, random);
    } else if (kind < 9 && victim.is_controller()) {
      change_voters(victim, anyone(), !one_is_wiped);
    } else if (kind == 9) {
      world.heal();
    }
    world.scheduler.run_for(random.between(Micros(0), Micros(random.pick({5ms, 100ms, 2500ms}))));
  }
}

void run_seed(std::uint64_t seed) {
  SimulatedQuorum world(seed, seed % 3 == 0 ? 5 : 3, 5);
  Random& random = world.scheduler.random();
  world.heal();
  for (int spell = 0; spell < 5; ++spell) {
    const bool wipes = spell > 0 && random.percent(40);
    if (wipes) world.broker(random.between(1, 5)).wipe();
    stormy_spell(world, wipes);
    world.heal();
    world.scheduler.run_for(2s);  // A leader that was frozen takes a moment to see the others.
    world.await_whole();
  }
  // The last load knows only what is on the disks.
  const std::int64_t loads = world.ledger.loads;
  for (SimBroker& each : world.brokers) each.lose_power();
  world.heal();
  world.await_whole();
  CHECK(world.ledger.loads > loads);
}

TEST_CASE("under random faults no commit is lost or made late, and the quorum always recovers") {
  const auto [first, last] = chosen_seeds(20);
  for (std::int64_t seed = first; seed <= last; ++seed) {
    CAPTURE(seed);
    run_seed(seed);
  }
}

}  // namespace
}  // namespace regent::sim
