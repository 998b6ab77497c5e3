#include "cluster/config/files/zookeeper_address.h"
#include "tests/unit/store/zookeeper_site.h"

namespace regent::test {
namespace {

using Names = std::vector<std::string>;
using Mishap = ZooProxy::Mishap;

struct Zoo {
  /// Lets a session expire quickly, yet not through mere load.
  BrokerConfig short_lived() const {
    BrokerConfig config = site.config();
    config.zookeeper_session_timeout = 2s;
    return config;
  }

  void announce(Member& member) {
    member.store->announce(member.self);
    const std::string path = fmt::format("/brokers/ids/{}", member.self.broker);
    member.await([&] { return site.get(path).exists; });
  }

  AsioRuntime runtime;
  ZooKeeperSite site;
};

TEST_CASE("zookeeper.connect is read as Kafka reads it") {
  const auto address = parse_zookeeper_connect("zk1:2182, zk2 ,[::1]:7/a/b/");
  REQUIRE(address.ok());
  CHECK(address->servers == std::vector<Endpoint>{{"zk1", 2182}, {"zk2", 2181}, {"::1", 7}});
  CHECK(address->chroot == "/a/b");
  CHECK(parse_zookeeper_connect("zk:2181/")->chroot.empty());

  for (const std::string& bad :
       Names{"/kafka", "zk:", "zk:0", "zk:65536", "zk:port", "a b:2181", "zk1:2181/k,zk2:2181/k",
             "zk//", "zk/a//b", "zk/..", "[::1", "zk/" + std::string(200, 'c')}) {
    CAPTURE(bad);
    const auto refused = parse_zookeeper_connect(bad);
    REQUIRE(verdict(refused) == "invalid_config");
    CHECK(mentions(refused.error().message, bad));
  }
}

TEST_CASE_FIXTURE(Zoo, "the tree has Kafka's names, and no parent outlives its children") {
  Member a(runtime, site.config(), 1);
  REQUIRE(a.claim(0).ok());
  announce(a);
  const std::string broker = R"({"brokerid":1,"host":"broker","port":1})";
  CHECK(site.get("/controller_epoch").data == "1");
  for (const char* path : {"/controller", "/brokers/ids/1"}) {
    CHECK(site.get(path).data == broker);
    CHECK(site.get(path).owner != 0);
  }

  const std::string state = "/brokers/topics/t/partitions/0/state";
  REQUIRE(a.commit(1, {{state, "s"}, {"/brokers/topics/t", "t"}}).ok());
  CHECK(site.get(state).data == "s");
  REQUIRE(a.commit(1, {{"/brokers/topics/t", std::nullopt}}).ok());
  REQUIRE(a.commit(1, {{state, std::nullopt}}).ok());
  CHECK(site.list("/brokers") == Names{"ids"});
}

TEST_CASE_FIXTURE(Zoo, "a tree in format 1 opens whole") {
  site.make_chroot();
  const std::string writers = R"("writers":["AAECAwQFBgcICQoLDA0ODw"]})";
  for (const auto& [path, data] : StoreContents{
           {"/brokers", ""},
           {"/brokers/ids", ""},
           {"/cluster", ""},
           {"/cluster/id", "c"},
           {"/controller_epoch", "4"},
           {"/regent", ""},
           {"/regent/store", R"({"format":1,"store":"AAECAwQFBgcICQoLDA0ODw"})"},
           {"/regent/store/commit", R"({"epoch":4,"challenged":0,"answered":0,)" + writers},
           {"/regent/store/seat", R"({"epoch":4,"challenged":2,"answered":1,)" + writers}}) {
    site.change(ZooWrite::Kind::create, path, data);
  }
  Member a(runtime, site.config(), 1);
  CHECK(a.seats.back() == Seat{ControllerEpoch{4}, std::nullopt, 2, 1});
  REQUIRE(a.claim(4).ok());
  CHECK(a.load() == StoreContents{{"/cluster/id", "c"}});
}

TEST_CASE_FIXTURE(Zoo, "a tree that Regent did not create is refused and left untouched") {
  site.make_chroot();
  site.change(ZooWrite::Kind::create, "/brokers");
  site.change(ZooWrite::Kind::create, "/controller_epoch", "12");
  Member a(runtime, site.config(), 1);
  REQUIRE(a.unusable.has_value());
  CHECK(a.unusable->code == ErrorCode::wrong_cluster);
  CHECK(mentions(a.unusable->message, "Apache Kafka"));
  a.store->announce(a.self);
  CHECK(verdict(a.claim(0)) == "store_unavailable");
  CHECK(a.seats.empty());
  CHECK(site.list("") == Names{"brokers", "controller_epoch"});
  CHECK(site.list("/brokers").empty());
  CHECK(site.get("/controller_epoch").version == 0);
}

TEST_CASE_FIXTURE(Zoo, "a tree in a newer format is refused by name") {
  Member a(runtime, site.config(), 1);
  site.change(ZooWrite::Kind::set, "/regent/store", R"({"format":2,"store":{"new":"shape"}})");
  a.await([&] { return a.unusable.has_value(); });
  CHECK(a.unusable->code == ErrorCode::newer_format);
  CHECK(mentions(a.unusable->message, "/regent/store"));
  CHECK(mentions(a.unusable->message, "format version 2"));
}

TEST_CASE_FIXTURE(Zoo, "a running broker neither re-creates a tree nor adopts another") {
  Member a(runtime, site.config(), 1);
  site.erase_all("");
  a.await_problem("has gone");
  CHECK_FALSE(site.get("").exists);

  const Member newcomer(runtime, site.config(), 2);
  a.await_problem("another cluster's");
  CHECK(verdict(a.claim(0)) == "store_unavailable");
}

TEST_CASE_FIXTURE(Zoo, "deleting /controller by hand ends the epoch, as in Kafka") {
  Member a(runtime, site.config(), 1);
  REQUIRE(a.claim(0).ok());
  REQUIRE(a.commit(1, {{"/cluster/id", "before"}}).ok());
  site.change(ZooWrite::Kind::erase, "/controller");
  CHECK(verdict(a.commit(1, {{"/cluster/id", "after"}})) == "fenced");
  a.await_seat({ControllerEpoch{1}, std::nullopt});
}

TEST_CASE_FIXTURE(Zoo, "nodes changed by hand do not stop commits") {
  Member a(runtime, site.config(), 1);
  REQUIRE(a.claim(0).ok());
  a.load();
  REQUIRE(a.commit(1, {{"/regent/jobs/1", "x"}, {"/regent/jobs/2", "x"}}).ok());
  site.change(ZooWrite::Kind::erase, "/regent/jobs/1");
  site.change(ZooWrite::Kind::create, "/regent/jobs/2/note");
  REQUIRE(a.commit(1, {{"/regent/jobs/1", "y"}, {"/regent/jobs/2", std::nullopt}}).ok());
  CHECK(a.load() == StoreContents{{"/regent/jobs/1", "y"}});
}

TEST_CASE_FIXTURE(Zoo,
                  "scenario 15: a broker whose session expired gives up its seat and rejoins") {
  Member a(runtime, short_lived(), 1);
  Member b(runtime, site.direct_config(), 2);
  REQUIRE(a.claim(0).ok());
  announce(a);
  announce(b);
  const std::int64_t old_session = site.get("/brokers/ids/1").owner;

  site.take_away();
  b.await([&] { return !b.expired.empty(); });
  CHECK(b.expired == BrokerList{BrokerId{1}});
  b.await_seat({ControllerEpoch{1}, std::nullopt});
  // No server can tell it so.
  a.await_seat({ControllerEpoch{1}, std::nullopt});

  site.bring_back();
  a.await([&] { return site.get("/brokers/ids/1").exists; });
  a.await_reachable();
  CHECK(site.get("/brokers/ids/1").owner != old_session);
  CHECK(verdict(a.commit(1, {{"/cluster/id", "stale"}})) == "fenced");
  REQUIRE(b.claim(1).ok());
  a.await_seat({ControllerEpoch{2}, b.self});
  CHECK(a.expired.empty());
}

TEST_CASE_FIXTURE(Zoo, "a restarted broker replaces its predecessor's node without an expiry") {
  Member watcher(runtime, site.direct_config(), 2);
  Member killed(runtime, short_lived(), 1);
  REQUIRE(killed.claim(0).ok());
  announce(killed);
  watcher.await_seat({ControllerEpoch{1}, killed.self});
  const std::int64_t old_session = site.get("/brokers/ids/1").owner;
  site.take_away();

  Member restarted(runtime, site.direct_config(), 1);
  restarted.store->announce(restarted.self);
  watcher.await([&] { return site.get("/brokers/ids/1").owner != old_session; });
  const bool replaced_in_time = site.get("/controller").exists;
  watcher.await_seat({ControllerEpoch{1}, std::nullopt});
  watcher.load();
  CHECK(site.get("/brokers/ids/1").exists);
  if (replaced_in_time) CHECK(watcher.expired.empty());

  restarted.store.reset();
  watcher.await([&] { return !watcher.expired.empty(); });
}

TEST_CASE_FIXTURE(Zoo, "scenario 16: a write that loses its connection has one effect, known") {
  Mishap mishap{};
  SUBCASE("the reply is lost") { mishap = Mishap::lose_reply; }
  SUBCASE("the request is lost") { mishap = Mishap::lose_request; }
  Member a(runtime, site.config(), 1);

  site.proxy.plan(mishap);
  CHECK(verdict(a.claim(0)) == "ok");
  site.proxy.plan(mishap);
  CHECK(verdict(a.commit(1, {{"/regent/jobs/1", "once"}})) == "ok");
  CHECK(site.get("/regent/jobs/1").version == 0);
  site.proxy.plan(mishap);
  CHECK(*a.challenge(1) == 1);
  site.proxy.plan(mishap);
  CHECK(verdict(a.commit(1, {{"/regent/jobs/1", std::nullopt}})) == "ok");
  CHECK_FALSE(site.get("/regent/jobs").exists);
  site.proxy.plan(mishap);
  CHECK(verdict(a.resign(1)) == "ok");
  a.await_seat({ControllerEpoch{1}, std::nullopt, 1, 0});
}

TEST_CASE_FIXTURE(Zoo, "a write that landed is not called fenced when a rival came in between") {
  Member a(runtime, site.config(), 1);
  Member b(runtime, site.direct_config(), 2);
  REQUIRE(a.claim(0).ok());
  site.proxy.plan(Mishap::lose_reply_and_stay_down);
  std::optional<Status> outcome;
  a.store->commit(ControllerEpoch{1}, {{"/cluster/id", "a"}},
                  [&](Status status) { outcome = status; });
  b.await([&] { return site.get("/cluster/id").exists; });

  std::string expected = "ok";
  SUBCASE("and the connection returns in time") {}
  SUBCASE("and it does not") {
    a.await([&] { return outcome.has_value(); });
    expected = "outcome_unknown";
  }
  REQUIRE(b.claim(1).ok());
  REQUIRE(b.commit(2, {{"/regent/jobs/1", "b"}}).ok());
  site.bring_back();
  a.await([&] { return outcome.has_value(); });
  CHECK(verdict(*outcome) == expected);
}

TEST_CASE_FIXTURE(Zoo,
                  "with a frozen server every call ends, and a late write spares a successor") {
  BrokerConfig config = site.config();
  config.zookeeper_session_timeout = 40s;
  Member a(runtime, config, 1);
  Member b(runtime, site.direct_config(), 2);
  REQUIRE(a.claim(0).ok());
  REQUIRE(a.load().empty());
  site.proxy.set_frozen(true);
  std::optional<Status> first;
  a.store->commit(ControllerEpoch{1}, {{"/cluster/id", "late"}},
                  [&](Status status) { first = status; });
  CHECK(verdict(a.commit(1, {{"/cluster/id", "queued"}})) == "store_unavailable");
  a.await([&] { return first.has_value(); });
  CHECK_FALSE(first->ok());
  a.await_reachable(false);

  REQUIRE(b.claim(1).ok());
  site.proxy.set_frozen(false);
  a.await_seat({ControllerEpoch{2}, b.self});
  CHECK(b.load().empty());
}

TEST_CASE_FIXTURE(Zoo, "a controller answers a challenge in the middle of a long load") {
  Member a(runtime, site.config(), 1);
  REQUIRE(a.claim(0).ok());
  std::vector<StoreWrite> writes;
  writes.reserve(600);
  for (int index = 0; index < 600; ++index) writes.push_back({long_partition_key(index), "x"});
  REQUIRE(a.commit(1, writes).ok());
  REQUIRE(a.challenge(1).ok());

  std::optional<std::size_t> loaded;
  a.store->load([&](const auto& contents) { loaded = contents->size(); });
  a.store->answer(ControllerEpoch{1}, 1, [&](const Status&) { CHECK_FALSE(loaded.has_value()); });
  a.await([&] { return loaded.has_value(); });
  CHECK(*loaded == 600);
  CHECK(a.seats.back().answered == 1);
}

TEST_CASE_FIXTURE(Zoo, "a broker that starts before ZooKeeper connects when it can") {
  site.take_away();
  const auto store = *open_store(site.config(), runtime.loop());
  bool seated = false;
  store->start({.on_seat = [&](const Seat&) { seated = true; }});
  REQUIRE(
      runtime.run_until([&] { return store->health().unreachable_since.has_value(); }, patience));
  CHECK(store->health().problem ==
        "no connection to ZooKeeper at " + to_string(site.proxy.endpoint()));
  site.bring_back();
  CHECK(runtime.run_until([&] { return seated && store->health().reachable; }, patience));
}

}  // namespace
}  // namespace regent::test
