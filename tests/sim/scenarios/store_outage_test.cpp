#include "tests/sim/scenarios/story.h"

namespace regent::sim {
namespace {

TEST_CASE("while the store is unreachable, leaders serve and admin writes fail quickly") {
  Story story({.store_session_timeout = 2s});
  story.set_store_reachable(false);
  story.wait(10s);
  story.write("x");

  const Micros asked = story.scheduler.now();
  const Result<AdminReply> reply = story.try_to(CreateTopic{.topic = "audit"}, A);
  CHECK(story.scheduler.now() - asked < 5s);
  CHECK_EQ(reply.error().code, ErrorCode::store_unavailable);
  story.write("y");

  story.set_store_reachable(true);
  story.wait(5s);
  CHECK(story.try_to(CreateTopic{.topic = "audit"}, A).ok());
  CHECK_EQ(story.roles(), "leader A, ISR ABC");
  CHECK_EQ(story.ending(), "x y");
}

}  // namespace
}  // namespace regent::sim
