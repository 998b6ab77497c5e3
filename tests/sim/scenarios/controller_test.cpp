#include <algorithm>

#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

using Fate = SimStore::Fate;

TEST_CASE("scenario 13: zombie controller") {
  Story story;
  story.write("x");
  std::optional<Result<AdminReply>> reply;
  story[D].run([&](Broker& broker) {
    broker.submit(DrainBroker{A}, {"administrator"}, [&](auto outcome) { reply = outcome; });
  });
  story[D].pause();
  story.store.set_deaf(D, true);
  story.set_cut(D, story.ids(), true);
  story.until([&] { return story.controller() != D && !story.stored().is_up(D); });
  story[C].kill();
  story.until("leader A, ISR AB");

  // D wakes with the request in hand, and decides it from metadata that has C in the ISR.
  int tried = 0;
  int landed = 0;
  story.store.choose_fate = [&](BrokerId writer, const auto& writes) {
    if (writer == D && !writes.empty()) ++tried;
    return Fate::answered;
  };
  story.after_commit = [&](BrokerId writer) { landed += writer == D ? 1 : 0; };
  story[D].resume();
  story.until([&] { return reply.has_value(); });
  CHECK_FALSE(reply->ok());
  story.wait(2s);
  CHECK_GT(tried, 0);
  CHECK_EQ(landed, 0);
  CHECK(story.controller() != D);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 14: half-delivered decision") {
  Story story;
  story.write("x");
  story[A].kill();
  story.until("leader B, ISR BC");
  story[D].kill();
  CHECK(story[B].broker().metadata().partition(story.partition)->leader == A);

  CHECK_EQ(story.write("y"), 1);
  CHECK_EQ(story.roles(), "leader B, ISR BC");
  CHECK_EQ(story.ending(), "x y");
}

TEST_CASE("scenario 15: session expiry") {
  Story story({.replicas = {B, A, C},
               .settings = {{"broker.session.timeout.ms", "20000"}},
               .store_session_timeout = 2s});
  story.write("x");
  const LeaderEpoch old_epoch = story.state().leader_epoch;
  const RunId run = story.stored().broker(B)->run;
  story[B].pause();
  story.until("leader A, ISR AC");
  CHECK_EQ(story.stored().broker(B)->stop_reason, Reason::session_expiry);

  const Story::Reply stale_write = story.send_to(B, {{"ghost"}});
  story.wait(100ms);
  story[B].resume();
  story.until("leader A, ISR ABC");
  story.until([&] { return stale_write->has_value(); });
  CHECK(story.stored().broker(B)->run == run);
  CHECK_EQ((*stale_write)->error, KafkaError::not_leader_or_follower);
  CHECK_EQ(story.fetch_error(A, 0, old_epoch), KafkaError::fenced_leader_epoch);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 16: ambiguous write") {
  Story story;
  story.write("x");

  SUBCASE("a commit") {
    story.store.choose_fate = [first = true](BrokerId, const auto& writes) mutable {
      return !writes.empty() && std::exchange(first, false) ? Fate::lands_unheard : Fate::answered;
    };
    const Result<AdminReply> reply = story.try_to(CreateTopic{.topic = "audit"}, A);
    CHECK((reply || reply.error().code == ErrorCode::outcome_unknown));
    story.until([&] { return story[D].broker().metadata().topic("audit") != nullptr; });
    CHECK_EQ(std::ranges::count(story.history(EventKind::topic), "audit", &HistoryEvent::topic), 1);
  }
  SUBCASE("a claim to the seat") {
    story.store.choose_fate = [&](BrokerId, const auto&) {
      const bool claiming = story.controller() == D && story.store.seat().challenged > 0;
      return claiming ? Fate::lands_unheard : Fate::answered;
    };
    story.replace_controller(E);
    story.until([&] { return !story.stored().is_up(D); });
  }
  story.ask(DrainBroker{A});
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 17: a decision too large for one commit") {
  Story story;
  // Each takes over 600 bytes of a commit, and the simulated store enforces the limit.
  const std::vector<BrokerList> assignment(max_commit_bytes / 500, {A, B, C});
  story.ask(CreateTopic{.topic = "wide", .assignment = assignment});
  const auto led_by_a = [&] {
    return std::ranges::count(story.stored().topic("wide")->partitions, A, &PartitionState::leader);
  };

  story[A].kill();
  story.until([&] { return led_by_a() < std::ssize(assignment); });
  story[D].kill();
  CHECK_GT(led_by_a(), 0);
  story.until([&] { return led_by_a() == 0; });

  story.write("x");
  CHECK_FALSE(story.try_to(CreateTopic{.topic = "vast", .partitions = 100'000'000}).ok());
  story.ask(DeleteTopics{{"wide"}});
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 18: controlled shutdown") {
  Story story({.replicas = {B, A, C}, .settings = {{"broker.session.timeout.ms", "20000"}}});
  story[B].terminate();
  story.until([&] { return !story[B].is_running(); });
  CHECK(story[B].last_exit().ok());
  CHECK_EQ(story.roles(), "leader A, ISR AC");
  story[B].start();
  story.until("leader A, ISR ABC");
  story.wait(100ms);

  // B does not hear that it is stopping, so it goes on fetching.
  story.cut(D, B);
  CHECK(story.ask(StopBrokers{{B}}).stopping);
  story.write("x");
  story.wait(1s);
  CHECK_EQ(story.log_end(B), 1);
  CHECK_EQ(story.roles(), "leader A, ISR AC");
  CHECK_EQ(story.ask(ElectLeaders{}).partitions.at(0).result,
           ElectionResult::preferred_unavailable);

  story.network.mend();
  story.until([&] { return !story[B].is_running(); });
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("scenario 19: reassignment") {
  Story story({.replicas = {A, B}, .settings = {{"broker.session.timeout.ms", "20000"}}});
  story.write("moved");
  story.withhold("moved", C);
  story.move_to({B, C});
  story.replace_controller(E);
  story.wait(1s);
  CHECK(story.state().adding() == BrokerList{C});

  story.network.mend();
  story.until("leader B, ISR BC");
  story.cut(E, A);  // A has yet to hear that it should delete its copy.
  story.wait(100ms);
  story.move_to({A, B});
  story.wait(1s);
  CHECK_EQ(story.log_end(A), 1);

  CHECK_EQ(story.ending(), "moved");
  CHECK(story.state().replicas == BrokerList{A, B});
}

TEST_CASE("a queued move starts when another job takes the copy that it waited for") {
  Story story({.replicas = {A, B}});
  story.ask(CreateTopic{.topic = "queued", .assignment = {{A, B}}});
  story.write("stuck");
  story.withhold("stuck", C);
  story.ask(StartReassignment{.partitions = {{"orders", 0, {A, C}}, {"queued", 0, {A, C}}},
                              .max_concurrent = 1});
  const auto queued = [&] { return *story.stored().partition(TopicPartition{"queued", 0}); };
  REQUIRE(queued().reassignment->queued);

  story.ask(StartReassignment{.partitions = {{"orders", 0, {B, A}}}, .additional = true});
  story.until([&] { return queued().replicas == BrokerList{A, C}; });
  CHECK_EQ(story.ending(), "stuck");
}

TEST_CASE("scenario 20: throttle starvation") {
  Story story({.replicas = {A, B}, .settings = {{"replica.fetch.max.bytes", "2000"}}});
  auto write_a_kilobyte = [&, count = 0]() mutable {
    story.write(fmt::format("{:01000}", ++count));
  };
  for (int batch = 0; batch < 20; ++batch) write_a_kilobyte();

  story.move_to({A, B, C}, /*throttle=*/500);
  for (int batch = 0; batch < 20; ++batch) {
    write_a_kilobyte();
    story.wait(500ms);
  }
  CHECK(story.history(EventKind::isr).empty());
  CHECK_GT(story.log_end(C), 0);  // Though every batch is larger than a second's allowance.
  CHECK_LT(story.log_end(C), 10);

  story.move_to({A, B, C}, /*throttle=*/-1);
  story.until("leader A, ISR ABC");
  CHECK_EQ(story.ending().size(), 40 * 1001 - 1);
}

TEST_CASE("scenario 21: delete and re-create") {
  Story story;
  story.write("old older");
  story[C].kill();
  story.until("leader A, ISR AB");
  story.ask(DeleteTopics{{story.partition.topic}});
  story.ask(CreateTopic{.topic = story.partition.topic, .assignment = {{C, A, B}}});
  story.wait(500ms);
  CHECK_EQ(story.write_to(A, {{"new"}}).base_offset, 0);

  story[C].start();
  story.until("leader A, ISR ABC");
  story.ask(ElectLeaders{});
  CHECK_EQ(story.roles(), "leader C, ISR ABC");
  CHECK_EQ(story.ending(), "new");
}

TEST_CASE("a leader that has not heard of its topic's deletion is held to the same ledger") {
  Story story({.settings = {{"log.flush.interval.messages", "1"}}});
  story.write("x");
  for (const BrokerId broker : {A, B, C, D, E}) story[broker].lose_power();
  for (const BrokerId broker : {D, E}) story[broker].start();
  story.until([&] { return !story.state().leader.has_value(); });
  for (const BrokerId broker : {A, B, C}) story[broker].start();
  await_recovery(story);
  REQUIRE(story.state().lossy_epoch.has_value());

  const BrokerId leader = *story.state().leader;
  const BrokerList replicas = story.state().replicas;
  for (const BrokerId broker : replicas) {
    for (const BrokerId other : {D, E}) story.cut(other, broker);
  }
  story.ask(DeleteTopics{{story.partition.topic}});
  story.checker.allow_loss_in_deleted_topics();
  CHECK_EQ(story.write_to(leader, {{"y"}}).base_offset, 1);
}

}  // namespace
}  // namespace regent::sim
