#include "tests/unit/quorum/simulated_quorum.h"

#include <algorithm>
#include <cstdlib>

#include "cluster/base/text.h"

namespace regent::sim {
namespace {

Endpoint address_of(int id) { return {fmt::format("broker{}", id), 9092}; }

}  // namespace

std::pair<std::int64_t, std::int64_t> chosen_seeds(int usual_count) {
  const char* chosen = std::getenv("REGENT_QUORUM_SEEDS");
  if (chosen == nullptr) return {1, usual_count};
  const std::vector<std::string_view> range = split(chosen, '-');
  return {parse_integer(range.front()).value(), parse_integer(range.back()).value()};
}

std::string CommitLedger::next_key(ControllerEpoch epoch) {
  std::string key = fmt::format("/regent/jobs/{}", changes_.size());
  changes_[key] = {epoch};
  return key;
}

void CommitLedger::on_claimed(ControllerEpoch epoch) {
  REQUIRE_MESSAGE(claimed_.insert(epoch).second, "two controllers have epoch ", raw(epoch));
}

void CommitLedger::on_loaded(ControllerEpoch epoch, const StoreContents& contents) {
  ++loads;
  for (const auto& [key, change] : changes_) {
    if (change.epoch < epoch) settle(key, contents.contains(key));
  }
}

void CommitLedger::on_committed(const std::string& key, const Status& outcome) {
  if (outcome) ++acknowledged;
  if (outcome || outcome.error().code != ErrorCode::outcome_unknown) settle(key, outcome.ok());
}

void CommitLedger::settle(const std::string& key, bool made) {
  std::optional<bool>& known = changes_.at(key).made;
  if (known == !made) FAIL(key, (made ? " has been made after all" : " has been lost"));
  known = made;
}

struct SimulatedQuorum::Broker::Process {
  Process(SimulatedQuorum& world, const std::string& host)
      : loop(world.scheduler, host), network(world.network.attach(host, loop)) {}

  SimLoop loop;
  std::unique_ptr<Network> network;
  std::unique_ptr<MetadataStore> store;
  std::list<std::unique_ptr<Connection>> greeting;
  std::unique_ptr<Listener> listener;
  Seat seat;
  std::optional<ControllerEpoch> holds;
  bool loaded = false;
  Timer next_act;
};

SimulatedQuorum::Broker::Broker(SimulatedQuorum& world, int id)
    : config{.id = BrokerId{id},
             .advertised = address_of(id),
             .metadata_dir = "/data/regent-quorum",
             .file = {{"metadata.log.max.record.bytes.between.snapshots", "2000"}}},
      disk(world.scheduler.random().next()),
      world_(world) {}

SimulatedQuorum::Broker::~Broker() = default;

SimLoop& SimulatedQuorum::Broker::loop() { return process_->loop; }
StoreHealth SimulatedQuorum::Broker::health() const { return process_->store->health(); }

bool SimulatedQuorum::Broker::is_controller() const {
  return is_running() && process_->loaded && process_->store->quorum()->leads();
}

void SimulatedQuorum::Broker::control(const Callback<QuorumControl&>& action) {
  loop().interrupt([this, action] { action(*process_->store->quorum()); });
}

void SimulatedQuorum::Broker::start() {
  if (is_running()) return;
  world_.network.set_powered(config.advertised.host, true);
  process_ = std::make_unique<Process>(world_, config.advertised.host);
  auto opened = open_quorum_store(config, {loop(), *process_->network, disk, "hello", cluster_id});
  if (!opened) {
    const ErrorCode code = opened.error().code;
    REQUIRE_MESSAGE((code == ErrorCode::io_error || code == ErrorCode::disk_full),
                    opened.error().message);
    return kill();
  }
  process_->store = *std::move(opened);
  listen();
  process_->store->start({.on_seat =
                              [this](const Seat& seat) {
                                REQUIRE(seat.epoch >= process_->seat.epoch);
                                process_->seat = seat;
                              },
                          .on_unusable = [](const Error& error) { FAIL(error.message); }});
  act();
}

void SimulatedQuorum::Broker::listen() {
  const auto on_accept = [this](std::unique_ptr<Connection> connection) {
    const auto waiting = process_->greeting.insert(process_->greeting.end(), std::move(connection));
    (*waiting)->start(
        {.on_frame =
             [this, waiting](const Bytes&) {
               Process& process = *process_;
               const auto greeted = waiting;
               process.store->quorum()->accept(std::move(*greeted));
               process.greeting.erase(greeted);
             },
         .on_close = [this, waiting](CloseReason) { process_->greeting.erase(waiting); }});
  };
  process_->listener = *process_->network->listen(config.advertised, on_accept);
}

void SimulatedQuorum::Broker::act() {
  Process& process = *process_;
  CommitLedger& commits = world_.ledger;
  const auto carry_on = [this, &process](bool still_holds) {
    if (!still_holds) process.holds.reset();
    process.loaded = process.loaded && still_holds;
    process.next_act = loop().after(Duration(loop().random() % 100), [this] { act(); });
  };
  if (process.loaded) {
    const std::string key = commits.next_key(*process.holds);
    process.store->commit(*process.holds, {{key, "x"}},
                          [&commits, key, carry_on](const Status& done) {
                            commits.on_committed(key, done);
                            carry_on(done.ok());
                          });
  } else if (process.holds) {
    process.store->load([&commits, &process, carry_on](const Result<StoreContents>& contents) {
      if (contents) commits.on_loaded(*process.holds, *contents);
      process.loaded = true;
      carry_on(contents.ok());
    });
  } else if (process.store->quorum()->leads()) {
    process.store->claim(process.seat.epoch, {config.id, config.advertised},
                         [&commits, &process, carry_on](const Result<ControllerEpoch>& epoch) {
                           if (epoch) commits.on_claimed(*(process.holds = *epoch));
                           carry_on(epoch.ok());
                         });
  } else {
    carry_on(false);
  }
}

void SimulatedQuorum::Broker::kill() {
  process_.reset();
  disk.crash_process();
}

void SimulatedQuorum::Broker::lose_power() {
  world_.network.set_powered(config.advertised.host, false);
  kill();
  disk.lose_power();
}

void SimulatedQuorum::Broker::wipe() {
  kill();
  disk.wipe();
}

SimulatedQuorum::SimulatedQuorum(std::uint64_t seed, int voters, int count) : scheduler(seed) {
  for (int id = 1; id <= count; ++id) {
    BrokerConfig& config = brokers.emplace_back(*this, id).config;
    for (int voter = 1; voter <= voters; ++voter) {
      config.quorum_voters.push_back({BrokerId{voter}, address_of(voter)});
    }
  }
}

void SimulatedQuorum::heal() {
  network.mend();
  for (Broker& each : brokers) {
    each.disk.heal();
    each.start();
    each.loop().stall_work(false);
    if (each.loop().paused()) each.loop().resume();
  }
}

void SimulatedQuorum::await(const std::function<bool()>& condition) {
  for (int look = 0; look < 6000 && !condition(); ++look) scheduler.run_for(10ms);
  std::string problems;
  for (const Broker& each : brokers)
    problems += (each.is_running() ? each.health().problem : "down") + "; ";
  REQUIRE_MESSAGE(condition(), problems);
}

void SimulatedQuorum::await_commit() {
  await([this, goal = ledger.acknowledged + 2] { return ledger.acknowledged >= goal; });
}

SimulatedQuorum::Broker& SimulatedQuorum::await_whole() {
  const auto controller = [this] { return std::ranges::find_if(brokers, &Broker::is_controller); };
  const auto sees_it_whole = [&](const Broker& each) {
    if (!each.is_running()) return true;
    const std::optional<QuorumStatus> seen = each.health().quorum;
    return seen->leader == controller()->config.id &&
           seen->in_state(VoterState::voting).size() == seen->voters.size();
  };
  const auto whole = [&] {
    return controller() != brokers.end() && std::ranges::all_of(brokers, sees_it_whole);
  };
  await(whole);
  await_commit();
  await(whole);
  return *controller();
}

}  // namespace regent::sim
