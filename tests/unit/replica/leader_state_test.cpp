#include "cluster/replica/leader_state.h"

#include <doctest/doctest.h>

using namespace regent;

namespace {

constexpr BrokerId a{1};
constexpr BrokerId b{2};
constexpr BrokerId c{3};

/// A leads from offset 10, with B in sync and C outside.
struct Leading {
  Leading() {
    for (const BrokerId id : state.replicas) metadata.brokers[id].id = id;
  }
  void settle(const BrokerList& isr) {
    state.isr = isr;
    state.version = next(state.version);
    leader.update(state, 0s);
  }

  Metadata metadata;
  PartitionState state{.replicas = {a, b, c}, .leader = a, .isr = {a, b}, .min_isr = 2};
  LeaderState leader{state, 10, 0s};
};

}  // namespace

TEST_CASE_FIXTURE(Leading, "the high watermark waits for every member, and freezes below min ISR") {
  CHECK_FALSE(leader.replicated_up_to(10));
  leader.on_fetch({b}, 7, 10, 0s);
  CHECK(leader.replicated_up_to(10) == 7);
  settle({a});
  CHECK_FALSE(leader.replicated_up_to(10));
}

TEST_CASE_FIXTURE(Leading, "joining takes the start of the epoch, not just the high watermark") {
  leader.on_fetch({c}, 5, 10, 0s);
  CHECK_FALSE(leader.propose_joins(metadata, c, 5, 10));
  leader.on_fetch({c}, 10, 12, 0s);
  CHECK_FALSE(leader.propose_joins(metadata, std::nullopt, 5, 12));
  CHECK(leader.propose_joins(metadata, c, 5, 12));
}

TEST_CASE_FIXTURE(Leading, "a proposed member holds the high watermark until the version moves") {
  leader.on_fetch({c}, 10, 10, 0s);
  REQUIRE(leader.propose_joins(metadata, c, 10, 10));
  leader.on_fetch({b}, 15, 15, 0s);
  leader.update(state, 0s);
  CHECK(leader.replicated_up_to(15) == 10);
  settle({a, b});
  CHECK(leader.replicated_up_to(15) == 15);
}

TEST_CASE_FIXTURE(Leading, "a proposal keeps naming the run that qualified") {
  leader.on_fetch({c}, 10, 10, 0s);
  REQUIRE(leader.propose_joins(metadata, c, 10, 10));
  leader.on_fetch({c, Incarnation{7}}, 0, 10, 0s);
  CHECK(leader.proposal({})->isr.back() == IsrMember{c, Incarnation{0}});
}

TEST_CASE_FIXTURE(Leading, "lag counts from when a follower was last level") {
  leader.on_fetch({b}, 10, 10, 0s);
  CHECK_FALSE(leader.propose_drops(10, 1h, 30s));
  leader.on_append(10, 1h);
  CHECK_FALSE(leader.propose_drops(11, 1h + 30s, 30s));
  CHECK(leader.propose_drops(11, 1h + 31s, 30s));
  CHECK(leader.proposal({})->isr.size() == 1);
}

TEST_CASE_FIXTURE(Leading, "waiting for the leader's disk excuses only the follower that waits") {
  leader.on_fetch({b}, 9, 10, 0s);
  leader.on_read_pending(b);
  CHECK_FALSE(leader.propose_drops(10, 40s, 30s));
  leader.on_readable(40s);
  leader.on_read_pending(c);
  leader.on_readable(70s);
  leader.on_read_pending(c);
  CHECK_FALSE(leader.propose_drops(10, 70s, 30s));
  CHECK(leader.propose_drops(10, 71s, 30s));
}

TEST_CASE_FIXTURE(Leading, "a follower that keeps pace without ever being level stays") {
  for (int second = 0; second < 100; ++second) {
    leader.on_fetch({b}, 10 + second, 11 + second, std::chrono::seconds(second));
  }
  CHECK_FALSE(leader.propose_drops(110, 100s, 30s));
}
