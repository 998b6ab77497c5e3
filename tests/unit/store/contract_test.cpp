// What metadata_store.h promises, of every store.

#include <random>

#include "tests/unit/store/store_site.h"

namespace regent::test {
namespace {

struct TwoMembers {
  AsioRuntime runtime;
  std::unique_ptr<StoreSite> site = each_site(runtime);
  Member a{runtime, site->config(), 1};
  Member b{runtime, site->config(), 2};
};

struct Seated : TwoMembers {
  Seated() { REQUIRE(verdict(a.claim(0)) == "ok"); }
};

constexpr ControllerEpoch first_epoch{1};

TEST_CASE_FIXTURE(TwoMembers, "a new store is empty and healthy, and nobody has held its seat") {
  CHECK(a.seats == std::vector<Seat>{Seat{}});
  CHECK(a.load().empty());
  CHECK(verdict(a.commit(0, {{"/cluster/id", "x"}})) == "fenced");

  const StoreHealth health = a.store->health();
  CHECK(health.reachable);
  CHECK(health.latency_ms.has_value());
  CHECK_FALSE(health.unreachable_since.has_value());
  CHECK(health.problem.empty());
  CHECK_FALSE(health.location.empty());
}

TEST_CASE_FIXTURE(TwoMembers, "of brokers that claim together, exactly one wins each epoch") {
  Member c(runtime, site->config(), 3);
  for (int seen = 0; seen < 15; ++seen) {
    std::vector<SeatHolder> winners;
    int answers = 0;
    for (Member* member : {&a, &b, &c}) {
      member->store->claim(ControllerEpoch{seen}, member->self, [&, member](auto won) {
        ++answers;
        if (verdict(won) == "fenced") return;
        CHECK(raw(*won) == seen + 1);
        CHECK_MESSAGE(member->seats.back().epoch < *won, "the answer comes before the seat");
        winners.push_back(member->self);
      });
    }
    a.await([&] { return answers == 3; });
    REQUIRE(winners.size() == 1);
    for (Member* member : {&a, &b, &c}) member->await_seat({ControllerEpoch{seen + 1}, winners[0]});
  }
}

TEST_CASE_FIXTURE(Seated, "scenario 13: a zombie controller changes nothing") {
  REQUIRE(a.commit(1, {{"/cluster/id", "from a"}}).ok());
  REQUIRE(b.claim(1).ok());
  CHECK(verdict(a.commit(1, {{"/cluster/id", "late"}, {"/regent/jobs/1", "late"}})) == "fenced");
  CHECK(verdict(a.commit(1, {})) == "fenced");
  CHECK(verdict(a.answer(1, 1)) == "fenced");
  CHECK(verdict(a.challenge(1)) == "fenced");
  CHECK(verdict(a.resign(1)) == "fenced");
  CHECK(verdict(a.claim(1)) == "fenced");
  CHECK(b.load() == StoreContents{{"/cluster/id", "from a"}});
  a.await_seat({ControllerEpoch{2}, b.self});
}

TEST_CASE_FIXTURE(TwoMembers, "a new controller loads exactly the commits that its rival won") {
  for (int round = 0; round < 5; ++round) {
    const int epoch = 2 * round + 1;
    REQUIRE(a.claim(epoch - 1).ok());
    StoreContents acknowledged = a.load();
    int answers = 0;
    for (int index = 0; index < 20; ++index) {
      const std::string key = fmt::format("/regent/jobs/{}-{}", round, index);
      a.store->commit(ControllerEpoch{epoch}, {{key, "x"}}, [&, key](const Status& status) {
        ++answers;
        if (status) acknowledged[key] = "x";
      });
    }
    a.await([&] { return answers >= round; });
    REQUIRE(b.claim(epoch).ok());
    const StoreContents loaded = b.load();
    a.await([&] { return answers == 20; });
    CHECK(loaded == acknowledged);
  }
}

TEST_CASE_FIXTURE(Seated, "resigning empties the seat and fences the epoch") {
  REQUIRE(a.resign(1).ok());
  b.await_seat({first_epoch, std::nullopt});
  CHECK(verdict(a.commit(1, {{"/cluster/id", "late"}})) == "fenced");
  CHECK(verdict(b.challenge(1)) == "fenced");
  CHECK(raw(*b.claim(1)) == 2);
}

TEST_CASE_FIXTURE(Seated, "challenges reach the holder, and answers the challenger") {
  CHECK(*b.challenge(1) == 1);
  CHECK(*b.challenge(1) == 2);
  a.await_seat({first_epoch, a.self, 2, 0});
  REQUIRE(a.commit(1, {{"/cluster/id", "a challenge fences nothing"}}).ok());
  REQUIRE(a.answer(1, 2).ok());
  REQUIRE(a.answer(1, 1).ok());
  CHECK(*b.challenge(1) == 3);
  b.await_seat({first_epoch, a.self, 3, 2});

  REQUIRE(b.claim(1).ok());
  a.await_seat({ControllerEpoch{2}, b.self, 0, 0});
}

TEST_CASE_FIXTURE(Seated, "keys lie under one another, and are erased one by one") {
  const std::string topic = "/brokers/topics/t";
  const std::string state = topic + "/partitions/0/state";
  const std::string odd("line\nbreak \0\xff", 13);
  REQUIRE(a.commit(1, {{state, odd}}).ok());
  CHECK(b.load() == StoreContents{{state, odd}});
  REQUIRE(a.commit(1, {{topic, "1"}, {topic, "2"}, {"/regent/jobs/9", std::nullopt}}).ok());
  CHECK(b.load() == StoreContents{{topic, "2"}, {state, odd}});
  REQUIRE(a.commit(1, {{topic, std::nullopt}}).ok());
  CHECK(b.load() == StoreContents{{state, odd}});
  REQUIRE(a.commit(1, {{state, std::nullopt}, {state, "again"}, {state, std::nullopt}}).ok());
  CHECK(b.load().empty());
}

TEST_CASE_FIXTURE(Seated, "random commits by changing controllers give what a map would") {
  std::mt19937 random(7);
  StoreContents expected;
  Member* holder = &a;
  int epoch = 1;
  for (int step = 0; step < 300; ++step) {
    std::vector<StoreWrite> writes(1 + random() % 5);
    for (auto& [key, value] : writes) {
      key = "/brokers";
      for (auto depth = 1 + random() % 3; depth > 0; --depth) {
        key += random() % 2 == 0 ? "/a" : "/partitions";
      }
      if (random() % 3 == 0) value = expected[key] = std::to_string(step);
      if (!value) expected.erase(key);
    }
    REQUIRE(verdict(holder->commit(epoch, writes)) == "ok");
    if (random() % 15 == 0) REQUIRE(holder->load() == expected);
    if (random() % 20 == 0) {
      holder = holder == &a ? &b : &a;
      REQUIRE(holder->claim(epoch++).ok());
    }
  }
  CHECK(Member(runtime, site->config(), 3).load() == expected);
}

TEST_CASE_FIXTURE(TwoMembers, "operations take effect in the order they were called") {
  std::string order;
  const auto note = [&](char letter) {
    return [&order, letter](const auto& outcome) { order += outcome ? letter : '!'; };
  };
  a.store->claim(ControllerEpoch{0}, a.self, note('a'));
  a.store->commit(first_epoch, {{"/cluster/id", "1"}}, note('b'));
  a.store->commit(first_epoch, {{"/cluster/id", "2"}}, note('c'));
  a.store->resign(first_epoch, note('d'));
  a.store->commit(first_epoch, {{"/cluster/id", "3"}}, note('e'));
  CHECK(a.load() == StoreContents{{"/cluster/id", "2"}});
  CHECK(order == "abcd!");
}

/// On a busy machine a large commit can miss its deadline. One that cannot fit fails every time.
std::string commit_patiently(Member& member, int epoch, const std::vector<StoreWrite>& writes) {
  std::string outcome;
  for (int attempt = 0; attempt < 5; ++attempt) {
    member.await_reachable();
    outcome = verdict(member.commit(epoch, writes));
    if (outcome != "outcome_unknown" && outcome != "store_unavailable") break;
  }
  return outcome;
}

TEST_CASE_FIXTURE(Seated, "scenario 17: the largest commits fit, across a change of controller") {
  StoreContents expected;
  const auto full_commit = [&] {
    std::vector<StoreWrite> writes;
    for (std::size_t size = 0;;) {
      const std::string key = long_partition_key(static_cast<int>(expected.size()));
      size += key.size() + 1 + store_write_overhead;
      if (size > max_commit_bytes) return writes;
      writes.push_back({key, expected[key] = "x"});
    }
  };
  REQUIRE(commit_patiently(a, 1, full_commit()) == "ok");
  REQUIRE(b.claim(1).ok());
  std::vector<StoreWrite> writes = full_commit();
  REQUIRE(commit_patiently(b, 2, writes) == "ok");
  CHECK(b.load() == expected);

  writes.push_back(writes.back());
  CHECK(verdict(b.commit(2, writes)) == "invalid_input");
  const std::size_t room = max_commit_bytes - store_write_overhead - 11;
  CHECK(commit_patiently(b, 2, {{"/cluster/id", std::string(room, 'v')}}) == "ok");
  CHECK(a.load().at("/cluster/id").size() == room);
}

TEST_CASE_FIXTURE(Seated, "a commit with one bad write is refused whole") {
  for (const StoreWrite& bad : std::vector<StoreWrite>{{"/cluster/id", ""},
                                                       {"/controller_epoch", "7"},
                                                       {"/brokers/ids/1", "x"},
                                                       {"/regent/store/seat", "x"},
                                                       {"/brokers/topics/..", "x"},
                                                       {"/brokers/topics/a b", "x"},
                                                       {"/brokers/topics/", "x"},
                                                       {"", "x"}}) {
    CAPTURE(bad.key);
    CHECK(verdict(a.commit(1, {{"/regent/jobs/1", "good"}, bad})) == "invalid_input");
  }
  a.store->announce(a.self);
  CHECK(a.load().empty());
}

TEST_CASE_FIXTURE(Seated, "commits and the epoch outlive every broker") {
  REQUIRE(a.commit(1, {{"/cluster/id", "kept"}}).ok());
  a.store.reset();
  b.store.reset();
  Member c(runtime, site->config(), 3);
  CHECK(c.seats.back().epoch == first_epoch);
  CHECK(c.load() == StoreContents{{"/cluster/id", "kept"}});
}

TEST_CASE_FIXTURE(Seated, "no callback runs after the store is destroyed, even from a callback") {
  int calls = 0;
  for (int count = 0; count < 5; ++count) {
    a.store->commit(first_epoch, {{"/cluster/id", "x"}}, [&](const Status&) {
      ++calls;
      a.store.reset();
    });
  }
  b.await([&] { return calls > 0; });
  const std::size_t seats_seen = a.seats.size();
  REQUIRE(b.claim(1).ok());
  b.await_seat({ControllerEpoch{2}, b.self});
  CHECK(calls == 1);
  CHECK(a.seats.size() == seats_seen);
}

TEST_CASE_FIXTURE(Seated, "an outage shows while idle, fails writes with a reason, and passes") {
  site->take_away();
  a.await_reachable(false);
  const StoreHealth health = a.store->health();
  CHECK(health.unreachable_since.has_value());
  const Status refused = a.commit(1, {{"/cluster/id", "during"}});
  REQUIRE(verdict(refused) == "store_unavailable");
  CHECK(refused.error().message == health.problem);
  CHECK(verdict(a.try_load()) == "store_unavailable");

  site->bring_back();
  a.await_reachable();
  b.await([&] { return b.store->health().reachable && b.try_load().ok(); });
  CHECK_FALSE(a.store->health().unreachable_since.has_value());
  CHECK(a.load().empty());
  REQUIRE(b.claim(1).ok());
  CHECK(b.commit(2, {{"/cluster/id", "after"}}).ok());
  a.await_seat({ControllerEpoch{2}, b.self});
  CHECK_FALSE(a.unusable.has_value());
}

}  // namespace
}  // namespace regent::test
