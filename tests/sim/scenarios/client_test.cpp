#include "cluster/wire/metadata.h"
#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

TEST_CASE("scenario 22: retry across failover") {
  Story story;
  story.cut(A, C);
  story.set_cut(B, {C}, true);
  story.send("x");
  story.until([&] { return story.log_end(B) == 1; });
  story[A].kill();
  story.until("leader B, ISR BC");

  story.wait(2s);  // The retry has reached B, which knows it but has not committed it.
  CHECK_EQ(story.log_end(B), 1);
  CHECK_FALSE(story.acknowledged("x").has_value());
  CHECK_EQ(story.ending(), "x");
  CHECK(story.acknowledged("x") == 0);
}

TEST_CASE("scenario 23: truncated ghost") {
  Story story;
  const Write x{.values = {"x"}, .producer = {.id = 7, .epoch = 0, .base_sequence = 0}};
  story.set_cut(A, {B, C}, true);
  const Story::Reply first_try = story.send_to(A, x);
  story.until([&] { return story.log_end(A) == 1; });

  story.ask(DrainBroker{A});
  story.wait(100ms);
  REQUIRE(first_try->has_value());
  CHECK_EQ((*first_try)->error, KafkaError::not_leader_or_follower);
  story.wait(2s);  // Until B has given up on getting it from A.
  story.network.reset_connections(story[A].host(), story[B].host());
  story.network.mend();
  CHECK_EQ(story.write("y"), 0);

  story.ask(DrainBroker{.broker = A, .drained = false});
  story.until("leader A, ISR ABC");
  story.wait(100ms);
  CHECK_EQ(story.write_to(A, x).base_offset, 1);
  CHECK_EQ(story.ending(), "y x");
}

TEST_CASE("scenario 24: misleading replies") {
  Story story;
  const LeaderEpoch old_epoch = story.state().leader_epoch;
  story.cut(A, C);
  const Story::Reply reply = story.send_to(A, {{"x"}});
  story.until([&] { return story.log_end(B) == 1; });
  story.ask(DrainBroker{A});
  story.until([&] { return reply->has_value(); });

  // The error is one that clients take as "unknown", and it points at the new leader.
  const PartitionClient::Produced& answer = **reply;
  CHECK_EQ(answer.error, KafkaError::not_leader_or_follower);
  CHECK_EQ(answer.base_offset, -1);
  REQUIRE(answer.current_leader.has_value());
  CHECK(answer.current_leader->leader == B);
  CHECK(answer.current_leader->leader_epoch > old_epoch);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a broker that the cluster has left behind sends clients to another for the leaders") {
  Story story;
  KafkaClient client(story, "asker");
  const auto names_leaders = [&](BrokerId broker) {
    std::optional<bool> answered;
    client.call(broker, wire::MetadataRequest{},
                [&](const wire::MetadataResponse* response) { answered = response != nullptr; });
    story.until([&] { return answered.has_value(); });
    return answered == true;
  };
  CHECK(names_leaders(A));

  story.set_cut(A, {B, C, D, E}, true);
  story.until("leader B, ISR BC");
  story.wait(30s);
  CHECK_FALSE(names_leaders(A));
  CHECK(names_leaders(B));

  story.network.mend();
  story.until([&] { return story.state().isr.size() == 3; });
  CHECK(names_leaders(A));
}

TEST_CASE("a deposed leader does not tell a reader of its successor's records that they are gone") {
  Story story;
  const LeaderEpoch old_epoch = story.state().leader_epoch;
  story.store.set_reachable(A, false);
  story.set_cut(A, {B, C, D, E}, true);
  story.until("leader B, ISR BC");
  CHECK_EQ(story.epoch_end_error(A, story.state().leader_epoch, old_epoch),
           KafkaError::not_leader_or_follower);
}

TEST_CASE(
    "a deposed leader does not tell a reader that an earlier epoch ended sooner than it did") {
  Story story;
  const LeaderEpoch first_epoch = story.state().leader_epoch;
  story.set_cut(B, {A, C}, true);
  story.send("x");
  story.until([&] { return story.log_end(C) == 1; });
  story[A].kill();
  story.until("leader B, ISR BC");
  const LeaderEpoch second_epoch = story.state().leader_epoch;
  story.wait(100ms);
  story.store.set_reachable(B, false);
  story.set_cut(B, {D, E}, true);
  story.until([&] { return story.state().leader == C; });
  CHECK_EQ(story.epoch_end_error(B, first_epoch, second_epoch), KafkaError::not_leader_or_follower);
  CHECK_EQ(story.ending(), "x");
}

}  // namespace
}  // namespace regent::sim
