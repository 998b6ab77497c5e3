#include "cluster/quorum/messages.h"
#include "cluster/quorum/stopped_quorum.h"
#include "cluster/wire/packed.h"
#include "tests/unit/quorum/simulated_quorum.h"

namespace regent::sim {
namespace {

/// Three voters and one more broker, at work.
struct Working : SimulatedQuorum {
  Working() : SimulatedQuorum(7, 3, 4) {
    heal();
    leader = raw(await_whole().config.id);
  }

  int follower(int which) const { return (leader - 1 + which) % 3 + 1; }
  QuorumStatus seen() { return *broker(4).health().quorum; }
  bool says(int id, std::string_view words) {
    return broker(id).health().problem.find(words) != std::string::npos;
  }
  /// Until a commit under a later leader.
  Duration time_to_recover() {
    const Micros began = scheduler.now();
    await([this, before = ledger.loads] { return ledger.loads > before; });
    return std::chrono::floor<Duration>(scheduler.now() - began);
  }
  void check_nothing_commits() {
    scheduler.run_for(100ms);
    const std::int64_t before = ledger.acknowledged;
    scheduler.run_for(20s);
    CHECK(ledger.acknowledged == before);
  }

  int leader = 0;
};

TEST_CASE_FIXTURE(Working,
                  "a dead leader is replaced at once, and a frozen one after the timeout") {
  broker(leader).kill();
  // The bare controller alone takes up to 200 ms over its claim and its load.
  CHECK(time_to_recover() < 350ms);
  heal();
  await_whole().loop().pause();
  const Duration frozen = time_to_recover();
  CHECK((frozen > 1300ms && frozen < 1900ms));
}

TEST_CASE_FIXTURE(Working, "a voter that is cut off, frozen or restarted causes no election") {
  const std::int64_t term = seen().term;
  Broker& troubled = broker(follower(1));
  SUBCASE("cut off") {
    network.set_cut(broker(leader).config.advertised.host, troubled.config.advertised.host, true);
  }
  SUBCASE("frozen") { troubled.loop().pause(); }
  SUBCASE("restarted") { troubled.kill(); }
  scheduler.run_for(20s);
  heal();
  await_whole();
  CHECK(seen().term == term);
}

TEST_CASE_FIXTURE(Working, "a pause of the whole machine, or a slow sync, causes no election") {
  const std::int64_t term = seen().term;
  for (Broker& each : brokers) each.loop().pause();
  scheduler.run_for(10s);
  for (const BrokerList& slow :
       {BrokerList{BrokerId{leader}}, BrokerList{BrokerId{follower(1)}, BrokerId{follower(2)}}}) {
    heal();
    await_whole();
    for (const BrokerId id : slow) broker(raw(id)).loop().stall_work(true);
    scheduler.run_for(2500ms);
  }
  heal();
  await_whole();
  CHECK(seen().term == term);
}

TEST_CASE_FIXTURE(Working,
                  "scenarios 12, 25, 26: a leader whose disk fails gives way, and returns") {
  Broker& failing = broker(leader);
  SUBCASE("it hangs") { failing.loop().stall_work(true); }
  SUBCASE("writes fail") { failing.disk.fail_writes(1'000'000); }
  SUBCASE("syncs fail") { failing.disk.fail_syncs(1'000'000); }
  time_to_recover();
  await([&] { return seen().in_state(VoterState::disk_failing) == BrokerList{failing.config.id}; });
  CHECK_FALSE(seen().voter(failing.config.id)->problem.empty());
  heal();
  await_whole();
}

TEST_CASE_FIXTURE(Working, "scenario 10: a wiped voter cannot elect one that missed commits") {
  broker(follower(1)).kill();
  await_commit();
  // Only the leader and the other follower have the latest commits.
  broker(leader).kill();
  broker(follower(2)).wipe();
  broker(follower(1)).start();
  broker(follower(2)).start();
  check_nothing_commits();
  CHECK_FALSE(seen().leader.has_value());
  CHECK(seen().in_state(VoterState::wiped) == BrokerList{BrokerId{follower(2)}});
  CHECK(says(4, "has lost its disk"));

  heal();
  await_whole().kill();  // Readmitted, it makes a majority.
  time_to_recover();
}

TEST_CASE_FIXTURE(Working, "wiped voters found no second quorum, even as a majority") {
  broker(3).kill();
  broker(4).kill();
  for (const int id : {1, 2}) {
    broker(id).wipe();
    broker(id).start();
  }
  check_nothing_commits();
  CHECK(says(1, "waiting for broker 3"));
  heal();
  check_nothing_commits();
  CHECK(seen().spare() == -1);
}

TEST_CASE_FIXTURE(Working, "a broker does not adopt another quorum at its voters' addresses") {
  for (const int id : {1, 2, 3}) broker(id).wipe();
  ledger = {};
  heal();
  await_commit();
  scheduler.run_for(5s);
  CHECK_FALSE(broker(4).health().reachable);
}

TEST_CASE_FIXTURE(Working, "a peer without an id is not taken for a wiped voter") {
  Broker& gone = broker(follower(1));
  gone.kill();
  SimLoop loop(scheduler);
  const std::unique_ptr<Network> machine = network.attach(gone.config.advertised.host, loop);
  std::vector<std::unique_ptr<Connection>> callers;
  const auto on_accept = [&](std::unique_ptr<Connection> caller) {
    caller->start({.on_frame = [](const Bytes&) {}, .on_close = [](CloseReason) {}});
    caller->send(wire::packed(quorum::ServerMessage(quorum::PeerState{.broker = gone.config.id})));
    callers.push_back(std::move(caller));
  };
  const std::unique_ptr<Listener> listener = *machine->listen(gone.config.advertised, on_accept);

  await([&] { return callers.size() > 10; });
  await_commit();
  CHECK(seen().in_state(VoterState::unreachable) == BrokerList{gone.config.id});
}

TEST_CASE_FIXTURE(Working, "a command that the leader cannot read is refused, not committed") {
  quorum::Request request{.id = 1, .term = seen().term};
  SUBCASE("a newer format") { request.command.format = quorum::quorum_format + 1; }
  SUBCASE("an unknown operation") {
    request.command.operation = static_cast<quorum::Operation>(99);
  }
  SimLoop loop(scheduler);
  const std::unique_ptr<Network> machine = network.attach("newer", loop);
  const std::unique_ptr<Connection> dialled = machine->connect(broker(leader).config.advertised);
  std::optional<quorum::Answer> answer;
  const auto on_frame = [&](const Bytes& frame) {
    quorum::ServerMessage message;
    REQUIRE(wire::unpack(frame, message));
    if (const auto* found = std::get_if<quorum::Answer>(&message)) answer = *found;
  };
  dialled->start({.on_frame = on_frame, .on_close = [](CloseReason) {}});
  dialled->send("hello");
  dialled->send(wire::packed(quorum::ClientMessage(request)));

  await([&] { return answer.has_value(); });
  REQUIRE(answer->error.has_value());
  CHECK(answer->error->code == ErrorCode::store_unavailable);
  await_commit();
}

TEST_CASE("a quorum is not founded empty for logs that have a cluster, but is from an import") {
  SimulatedQuorum world(1, 3, 3);
  world.broker(2).cluster_id = "old";
  world.heal();
  world.scheduler.run_for(10s);
  CHECK(world.broker(1).health().problem.find("belong to cluster old") != std::string::npos);

  SimulatedQuorum::Broker& last = world.broker(3);
  last.kill();
  const auto import = [&] {
    return import_into_quorum(last.disk, last.config.metadata_dir, last.config.id,
                              ControllerEpoch{41}, {{"/cluster/id", "old"}}, false);
  };
  REQUIRE(import().ok());
  CHECK(import().error().code == ErrorCode::already_exists);
  world.heal();
  world.await_whole();
  world.scheduler.run_for(1s);

  SimulatedQuorum::Broker& first = world.broker(1);
  first.kill();
  const QuorumReading reading = *read_quorum(first.disk, {first.config.metadata_dir});
  CHECK(raw(reading.epoch) == 42);
  CHECK(reading.contents.at("/cluster/id") == "old");
}

TEST_CASE_FIXTURE(Working, "snapshots bound the log, and bring back a voter that fell behind it") {
  Broker& absent = broker(follower(1));
  absent.kill();
  await([this] { return ledger.acknowledged > 500; });
  const Bytes journal = broker(leader).disk.contents("/data/regent-quorum/journal");
  // A key takes about 20 bytes in a snapshot, and 80 as an entry.
  CHECK(journal.find_last_not_of('\0') < 500 * 35);
  heal();
  await([&] { return seen().voter(absent.config.id)->lag == 0; });
  broker(follower(2)).kill();
  broker(leader).kill();
  broker(leader).start();
  time_to_recover();
}

TEST_CASE_FIXTURE(Working, "a leader that retires hands over within a few round trips") {
  bool done = false;
  broker(leader).control([&](QuorumControl& quorum) {
    quorum.retire();
    quorum.hand_over([&] { done = true; });
  });
  scheduler.run_for(100ms);
  CHECK(done);
  CHECK(raw(*seen().leader) != leader);
}

}  // namespace
}  // namespace regent::sim
