#include "cluster/base/logging.h"
#include "tests/sim/seeds/chaos.h"

namespace regent::sim {

void Chaos::isolate(Machine& victim) {
  cluster_.set_cut(victim.id(), cluster_.ids(), true);
  eventually([this, &victim] { cluster_.set_cut(victim.id(), cluster_.ids(), false); });
  if (random_.percent(50)) lose_store(victim);
}

void Chaos::cut_link(Machine& victim) {
  const BrokerList other{random_.pick(without(cluster_.ids(), {victim.id()}))};
  cluster_.set_cut(victim.id(), other, true);
  eventually([this, &victim, other] { cluster_.set_cut(victim.id(), other, false); });
}

void Chaos::cut_one_way(Machine& victim) {
  std::pair link{victim.host(), other_host(victim)};
  if (random_.percent(50)) std::swap(link.first, link.second);
  log_info("cut from {} to {}", link.first, link.second);
  cluster_.network.set_cut(link.first, link.second, true);
  eventually([this, link] { cluster_.network.set_cut(link.first, link.second, false); });
}

// The victim's reports still arrive, but it acts on old metadata.
void Chaos::cut_from_controller(Machine& victim) {
  const std::string controller = endpoint_of(cluster_.controller().value_or(victim.id())).host;
  if (controller == victim.host()) return;
  log_info("cut from {} to {}", controller, victim.host());
  cluster_.network.set_cut(controller, victim.host(), true);
  eventually(
      [this, controller, &victim] { cluster_.network.set_cut(controller, victim.host(), false); });
}

void Chaos::delay_link(Machine& victim) {
  std::pair link{victim.host(), other_host(victim)};
  if (random_.percent(50)) std::swap(link.first, link.second);
  const auto delay = random_.pick<Duration>({20ms, 300ms, 2s});
  log_info("delays of up to {} ms from {} to {}", delay.count(), link.first, link.second);
  cluster_.network.set_delay(link.first, link.second, delay);
  eventually([this, link] { cluster_.network.set_delay(link.first, link.second, 0us); });
}

void Chaos::reset_connections(Machine& victim) {
  const std::string other = other_host(victim);
  log_info("connections between {} and {} are reset", victim.host(), other);
  cluster_.network.reset_connections(victim.host(), other, 70);
}

void Chaos::black_hole(Machine& victim) {
  const std::string other = other_host(victim);
  log_info("connections between {} and {} fall silent", victim.host(), other);
  cluster_.network.black_hole_connections(victim.host(), other, 70);
}

void Chaos::lose_store(Machine& victim) {
  log_info("{} cannot reach the store", victim.host());
  cluster_.store.set_reachable(victim.id(), false);
  eventually([this, &victim] { cluster_.store.set_reachable(victim.id(), true); });
}

void Chaos::miss_store_news(Machine& victim) {
  log_info("news from the store is slow to reach {}", victim.host());
  cluster_.store.set_deaf(victim.id(), true);
  eventually([this, &victim] { cluster_.store.set_deaf(victim.id(), false); });
  // A controller that is cut off too is replaced, and goes on without knowing it.
  if (random_.percent(50)) isolate(victim);
}

void Chaos::stop_store(Machine& /*victim*/) {
  log_info("the store stops");
  for (const BrokerId id : cluster_.ids()) cluster_.store.set_reachable(id, false);
  eventually([this] {
    log_info("the store is back");
    for (const BrokerId id : cluster_.ids()) cluster_.store.set_reachable(id, true);
  });
}

void Chaos::slow_store(Machine& /*victim*/) {
  log_info("the store is slow");
  cluster_.store.longest_latency = random_.pick<Micros>({50ms, 700ms});
  eventually([this] { cluster_.store.longest_latency = SimStore::usual_latency; });
}

void Chaos::confuse_store(Machine& /*victim*/) {
  using Fate = SimStore::Fate;
  log_info("the store leaves writes unanswered");
  cluster_.store.choose_fate = [this](BrokerId, const auto&) {
    return random_.percent(60) ? Fate::answered
                               : random_.pick({Fate::lands_unheard, Fate::lands_late, Fate::lost});
  };
  eventually([this] { cluster_.store.choose_fate = nullptr; });
}

void Chaos::expire_session(Machine& victim) {
  if (!cluster_.store.session_timeout) return;
  log_info("the store session of {} expires", victim.host());
  cluster_.store.expire_session(victim.id());
}

}  // namespace regent::sim
