// How soon a failure is noticed, and what clients are told meanwhile.

#include <algorithm>

#include "cluster/wire/metadata.h"
#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

using Described = std::shared_ptr<std::optional<wire::MetadataResponse>>;

Described describe(KafkaClient& client, BrokerId broker,
                   const std::vector<wire::MetadataRequest::Topic>& topics = {{.name = "orders"}}) {
  auto reply = std::make_shared<std::optional<wire::MetadataResponse>>();
  client.call(broker, wire::MetadataRequest{topics}, [reply](const wire::MetadataResponse* got) {
    if (got != nullptr) *reply = *got;
  });
  return reply;
}

wire::MetadataResponse await(Story& story, const Described& reply) {
  story.until([&] { return reply->has_value(); });
  return **reply;
}

std::optional<BrokerId> leader_in(const wire::MetadataResponse& reply) {
  return reply.topics.at(0).partitions.at(0).leader;
}

bool lists(const wire::MetadataResponse& reply, BrokerId broker) {
  return std::ranges::count(reply.brokers, broker, &wire::Node::id) > 0;
}

TEST_CASE(
    "a survivor that has lost the leader names the next one, and lists the dead one a while") {
  Story story;
  KafkaClient client(story, "asker");
  story.write("x");
  // The election is slow to reach B, which has seen its own connection to A end.
  story.cut(D, B);
  story[A].kill();
  story.wait(20ms);
  const Described held = describe(client, B);
  KafkaClient admin(story, "admin");
  CHECK(await(story, describe(admin, B, {})).topics.empty());
  story.wait(100ms);
  CHECK_FALSE(held->has_value());

  story.network.mend();
  CHECK(leader_in(await(story, held)) == B);
  CHECK(lists(**held, A));
  CHECK_FALSE(lists(await(story, describe(client, B, {})), A));
  story.wait(3s);
  CHECK_FALSE(lists(await(story, describe(client, B)), A));
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a client that hears of the leader's death before the survivors do is not sent back") {
  Story story;
  KafkaClient client(story, "asker");
  story.write("x");
  await(story, describe(client, B));
  // The kernel closes a dead process's connections one by one.
  for (const BrokerId from : {A, D})
    story.network.set_delay(story[from].host(), story[B].host(), 40ms);
  story[A].kill();
  CHECK(leader_in(await(story, describe(client, B))) == B);
  story.network.mend();
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a leader that is merely silent holds up one reply, and that briefly") {
  Story story;
  KafkaClient client(story, "asker");
  story.write("x");
  const auto time_to_answer = [&] {
    const Micros asked = story.scheduler.now();
    CHECK(leader_in(await(story, describe(client, B))) == A);
    return story.scheduler.now() - asked;
  };
  CHECK_LT(time_to_answer(), 20ms);
  story.cut(A, B);
  CHECK_LT(time_to_answer(), 130ms);
  CHECK_LT(time_to_answer(), 20ms);
  story.network.mend();
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("with no election coming, the reply waits no more than a second") {
  Story story;
  KafkaClient client(story, "asker");
  story.write("x");
  story.set_store_reachable(false);
  story[A].kill();
  story.wait(20ms);
  const Micros asked = story.scheduler.now();
  CHECK(leader_in(await(story, describe(client, B))) == A);
  CHECK_LT(story.scheduler.now() - asked, 1100ms);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a write that reaches the next leader before the news does is taken") {
  Story story;
  story.write("x");
  story.cut(D, B);
  story[A].kill();
  story.until("leader B, ISR BC");
  const Story::Reply early = story.send_to(B, {{"y"}});
  story.wait(100ms);
  story.network.mend();
  story.until([&] { return early->has_value(); });
  CHECK_EQ((*early)->error, KafkaError::none);
  CHECK_EQ(story.ending(), "x y");
}

TEST_CASE("a frozen leader is replaced well within the session timeout") {
  BrokerId frozen = A;
  Duration within = 700ms;
  SUBCASE("a plain broker") {}
  SUBCASE("the controller") {
    frozen = D;
    within = 1200ms;
  }
  Story story({.replicas = {frozen, B, C}});
  KafkaClient client(story, "asker");
  story.write("x");
  const Micros began = story.scheduler.now();
  story[frozen].pause();
  story.until("leader B, ISR BC");
  CHECK_LT(story.scheduler.now() - began, within);
  story.wait(200ms);
  CHECK_FALSE(lists(await(story, describe(client, B)), frozen));
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a broker that has only just joined notices a frozen controller") {
  Story story(
      {.settings = {{"broker.session.timeout.ms", "600000"}, {"regent.freeze.timeout.ms", "500"}}});
  for (const BrokerId broker : {A, B, C, E}) story[broker].kill();
  story.until([&] { return !story.state().leader; });
  // The controller's first process heartbeat overtakes the metadata that names the cluster.
  story.network.hold_frames([&](const auto&, const auto& to, ByteView frame) {
    return to == story[B].host() && frame.find(story.partition.topic) != ByteView::npos;
  });
  story[B].start();
  story.until([&] { return story.stored().is_up(B); });
  story.wait(50ms);
  story.network.mend();
  story.until([&] { return story[B].broker().ready(); });
  story[D].pause();
  story.until([&] { return story.stored().is_up(B) && !story.stored().is_up(D); });
}

TEST_CASE("a broker whose loop is held up keeps its roles for some seconds, but not for ever") {
  BrokerId busy = A;
  SUBCASE("a plain broker") {}
  SUBCASE("the controller") { busy = D; }
  Story story({.replicas = {busy, B, C}});
  story.write("x");
  story[busy].block_loop();
  story.wait(4500ms);
  CHECK(story.state().leader == busy);
  CHECK(story.controller() == D);
  story.until("leader B, ISR BC");
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a broker whose loop runs only now and then is replaced") {
  Story story;
  story.write("x");
  for (int round = 0; round < 3; ++round) {
    story[A].block_loop();
    story.wait(3500ms);
    story[A].resume();
    story.wait(300ms);
  }
  CHECK(story.state().leader == B);
  CHECK_EQ(story.ending(), "x");
}

TEST_CASE("a freeze timeout that is changed for a running broker takes effect") {
  Story story;
  story.ask(AlterConfigs{
      .scope = ConfigScope::broker, .name = "1", .set = {{"regent.freeze.timeout.ms", "1200"}}});
  story.wait(500ms);
  story[A].pause();
  story.wait(1s);
  CHECK_EQ(story.roles(), "leader A, ISR ABC");
}

TEST_CASE("a raised session timeout holds for a frozen broker too") {
  Story story({.settings = {{"broker.session.timeout.ms", "6000"}}});
  story[A].pause();
  story.wait(5s);
  CHECK_EQ(story.roles(), "leader A, ISR ABC");
}

TEST_CASE("the periodic election waits for clients to forget a failure, but not a planned stop") {
  Story story({.settings = {{"auto.leader.rebalance.enable", "true"},
                            {"leader.imbalance.check.interval.seconds", "1"}}});
  const auto time_to_lead_again = [&] {
    story.until([&] { return story.state().leader == B && !story[A].is_running(); });
    story[A].start();
    const Micros back = story.scheduler.now();
    story.until("leader A, ISR ABC");
    return story.scheduler.now() - back;
  };
  story[A].terminate();
  CHECK_LT(time_to_lead_again(), 3s);
  story[A].kill();
  CHECK_GT(time_to_lead_again(), 13s);
}

}  // namespace
}  // namespace regent::sim
