// The jobs and timed configs of `regent serve`, on the fake Kafka.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "admin/plan/progress.h"
#include "admin/serve/jobs/job_view.h"
#include "admin/serve/jobs/move_jobs.h"
#include "admin/serve/jobs/timed_configs.h"
#include "cluster/sys/user_files.h"
#include "tests/unit/maintenance/fake_kafka.h"

namespace regent {
namespace {

namespace fs = std::filesystem;

const Principal alice{"alice"};
const std::string unclean(unclean_election_key);

BrokerList ids(std::initializer_list<int> numbers) {
  BrokerList brokers;
  for (const int number : numbers) brokers.push_back(BrokerId{number});
  return brokers;
}

/// A server's jobs. When the fake kills it, it restarts with its folder as it was at that call.
class Server {
 public:
  Server(FakeKafka& kafka, const std::string& folder) : kafka_(kafka), folder_(folder) {
    fs::remove_all(folder_);
    fs::create_directories(folder_);
    kafka.before_call = [this](int) {
      if (kafka_.is_killed()) return;
      image_.clear();
      for (const auto& entry : fs::directory_iterator(folder_)) {
        image_[entry.path()] = *read_saved_text(entry.path());
      }
    };
    restart();
  }

  std::vector<std::string> events;
  std::unique_ptr<JobStore> store;
  std::unique_ptr<JobContext> context;
  std::unique_ptr<MoveJobs> moves;
  std::unique_ptr<TimedConfigs> configs;

  void restart() {
    store = *JobStore::open(folder_, "fake");
    const auto now = [this] {
      return WallTime(std::chrono::duration_cast<Duration>(kafka_.clock().now() - Instant()));
    };
    context = std::make_unique<JobContext>(JobContext{
        kafka_, *store, now, [this](const HistoryEvent& it) { events.push_back(it.detail); }});
    moves = std::make_unique<MoveJobs>(*context);
    configs = std::make_unique<TimedConfigs>(*context);
  }

  void run_for(Duration span) {
    for (; span > 0s; span -= 1s) {
      (void)configs->step();
      (void)moves->step();
      if (kafka_.is_killed()) {
        fs::remove_all(folder_);
        fs::create_directories(folder_);
        for (const auto& [path, text] : image_) REQUIRE(save_file(path, text).ok());
        kafka_.rest();
        restart();
      }
      kafka_.clock().sleep_until(kafka_.clock().now() + 1s);
    }
  }

  /// Sends a request until it is answered, as a tool does.
  void insist(const std::function<bool()>& request) {
    for (int tries = 0; !request() || kafka_.is_killed(); ++tries) {
      REQUIRE(tries < 100);
      run_for(1s);
    }
  }

  Snapshot shown() const {
    Snapshot snapshot = kafka_.cluster;
    show_work(snapshot, *store->read(), std::nullopt);
    return snapshot;
  }
  JobState state_of(int job) const { return store->read()->jobs.at(JobId{job})->record.state; }
  auto told(std::string_view words) const {
    return std::ranges::count_if(
        events, [&](const std::string& event) { return event.find(words) != std::string::npos; });
  }

 private:
  FakeKafka& kafka_;
  std::string folder_;
  std::map<std::string, std::string> image_;
};

/// Makes three partitions on 1,2,3, and gives the request that copies them to 4 one at a time.
StartReassignment onto_broker_4(FakeKafka& kafka) {
  kafka.partitions().assign(3, PartitionState(kafka.partitions().front()));
  StartReassignment request{.throttle = 5000, .max_concurrent = 1};
  for (PartitionIndex index = 0; index < 3; ++index) {
    request.partitions.push_back({"orders", index, ids({4, 1, 2})});
  }
  return request;
}

AlterConfigs unclean_for(Duration period) {
  return {.name = "orders", .set = {{unclean, "true"}}, .expires_after_ms = period};
}

ConfigMap& configs_of(FakeKafka& kafka) {
  return kafka.cluster.metadata.topics["orders"].overrides.values;
}

struct Served : StateFolder {
  FakeKafka kafka{Fault::none, 0};
  StartReassignment request = onto_broker_4(kafka);
  Server server{kafka, path + "/jobs"};

  void begin_slowly() {
    kafka.time_to_catch_up = 1min;
    REQUIRE(server.moves->start(request, alice).ok());
  }
  const BrokerList& replicas(PartitionIndex index) { return kafka.partitions()[index].replicas; }
};

TEST_CASE_FIXTURE(StateFolder, "a job ends clean after any fault or crash at any call") {
  with_every_fault([&](FakeKafka& kafka, Fault) {
    const StartReassignment request = onto_broker_4(kafka);
    Server server(kafka, path + "/jobs");
    const auto watch_folder = kafka.before_call;
    kafka.before_call = [&](int call) {
      watch_folder(call);
      for (PartitionIndex index = 0; index < 3; ++index) {
        if (kafka.partitions()[index].reassignment) CHECK(kafka.throttled.contains(index));
      }
    };
    // Once anything has been stored, the job must end without being asked for again.
    server.insist([&] {
      return !server.store->read()->jobs.empty() || server.moves->start(request, alice).ok();
    });
    for (int second = 0; server.state_of(1) == JobState::running; ++second) {
      REQUIRE(second < 200);
      CHECK(progress_of(server.shown(), request.partitions).state != MoveState::done);
      CHECK(progress_of(server.shown(), request.partitions).state != MoveState::mismatch);
      server.run_for(1s);
    }
    CHECK(server.state_of(1) == JobState::done);
    CHECK(progress_of(server.shown(), request.partitions).state == MoveState::done);
    CHECK(kafka.throttled.empty());
    CHECK(kafka.most_copies_into_a_broker == 1);
    CHECK(preferred_replicas_lead(kafka));
  });
}

TEST_CASE_FIXTURE(StateFolder, "a cancel holds after any fault or crash at any call") {
  with_every_fault([&](FakeKafka& kafka, Fault) {
    StartReassignment request = onto_broker_4(kafka);
    request.partitions[0].replicas = ids({4, 2, 1});
    kafka.time_to_catch_up = 1h;
    Server server(kafka, path + "/jobs");
    server.insist([&] { return server.moves->start(request, alice).ok(); });
    server.insist([&] { return server.moves->cancel({}, alice).ok(); });
    server.run_for(30s);
    CHECK(server.state_of(1) == JobState::cancelled);
    CHECK(server.told("someone else") == 0);
    CHECK(kafka.throttled.empty());
    for (const PartitionState& state : kafka.partitions()) CHECK(state.replicas == ids({1, 2, 3}));
  });
}

TEST_CASE_FIXTURE(StateFolder, "a timed config goes back after any fault or crash at any call") {
  for (const bool had_value : {false, true}) {
    with_every_fault([&](FakeKafka& kafka, Fault) {
      if (had_value) configs_of(kafka)[unclean] = "false";
      const ConfigMap before = configs_of(kafka);
      Server server(kafka, path + "/jobs");
      // Neither is repeated: a tool that got no answer may well give up.
      (void)server.configs->alter(unclean_for(5s), alice);
      server.run_for(2s);
      (void)server.configs->alter(unclean_for(8s), alice);
      server.run_for(40s);
      CHECK(configs_of(kafka) == before);
      CHECK(server.store->read()->timed_configs.empty());
    });
  }
}

TEST_CASE_FIXTURE(Served, "a job is reattached to, given new limits, and refuses a second one") {
  begin_slowly();
  const Progress progress = moves_in_progress(server.shown());
  CHECK(std::ranges::count(progress.partitions, true, &MoveProgress::queued) == 2);
  CHECK(progress.jobs.at(0).requested_by == "alice");

  request.throttle = 9000;
  const auto again = server.moves->start(request, alice);
  CHECK((again->reattached && again->job_id == JobId{1}));
  CHECK(again->current[0].replicas == ids({1, 2, 3}));
  CHECK(kafka.rates == std::vector<std::int64_t>{5000, 9000});
  request.throttle = -1;
  REQUIRE(server.moves->start(request, alice).ok());
  CHECK(kafka.throttled.empty());

  request.partitions.pop_back();
  CHECK(server.moves->start(request, alice).error().code == ErrorCode::reassignment_in_progress);
}

TEST_CASE_FIXTURE(Served, "a --verify leaves the throttles of a running job to that job") {
  REQUIRE(server.moves->start(request, alice).ok());
  kafka.clock().sleep_until(kafka.clock().now() + 10s);
  REQUIRE(server.moves->release({{"orders", 0}}).ok());
  CHECK(kafka.throttled == std::set{0});
  server.run_for(1min);
  kafka.throttled = {0};
  REQUIRE(server.moves->release({{"orders", 0}}).ok());
  CHECK(kafka.throttled.empty());
}

TEST_CASE_FIXTURE(Served, "a job rolls a running one back") {
  begin_slowly();
  for (Assignment& line : request.partitions) line.replicas = ids({1, 2, 3});
  REQUIRE(server.moves->start({.partitions = request.partitions, .additional = true}, alice).ok());
  server.run_for(20s);
  CHECK(server.state_of(1) == JobState::cancelled);
  CHECK(server.state_of(2) == JobState::done);
  CHECK(server.told("someone else") == 0);
  CHECK(kafka.throttled.empty());
  for (PartitionIndex index = 0; index < 3; ++index) CHECK(replicas(index) == ids({1, 2, 3}));
}

TEST_CASE_FIXTURE(Served, "two jobs on the same brokers keep to the lower throttle") {
  const Assignment last = request.partitions.back();
  request.partitions.pop_back();
  begin_slowly();
  REQUIRE(server.moves->start({{last}, 9000, 2, true}, alice).ok());
  server.run_for(30s);
  CHECK(kafka.throttled == std::set{0, 2});
  CHECK(kafka.rates == std::vector<std::int64_t>{5000});
}

TEST_CASE_FIXTURE(Served,
                  "a throttle that someone removes or raises is put back, but not one lowered") {
  begin_slowly();
  kafka.throttled.clear();
  server.run_for(2s);
  CHECK(kafka.throttled == std::set{0});
  kafka.rates = {90000};
  server.run_for(2s);
  CHECK(kafka.rates.back() == 5000);
  kafka.rates = {100};
  server.run_for(20s);
  CHECK(kafka.rates.back() == 100);
}

TEST_CASE_FIXTURE(Served, "cancelling one move lets the others go on") {
  begin_slowly();
  const std::vector<TopicPartition> names{{"orders", 1}};
  CHECK(server.moves->cancel({names, true}, alice)->partitions == names);
  CHECK(server.shown().metadata.partition(names[0])->reassignment);
  CHECK(server.moves->cancel({names}, alice)->partitions == names);
  server.run_for(3min);
  CHECK(replicas(1) == ids({1, 2, 3}));
  CHECK(replicas(2) == ids({4, 1, 2}));
  CHECK(server.told("job 1 ended with 1 move cancelled") == 1);
}

TEST_CASE_FIXTURE(Served, "no queued move starts after someone else has stepped in") {
  begin_slowly();
  SUBCASE("by cancelling a running move") { kafka.cancel_move(0); }
  SUBCASE("by reassigning a queued one") { kafka.partitions()[1].replicas = ids({3, 2, 1}); }
  server.restart();
  server.run_for(3min);
  CHECK(replicas(2) == ids({1, 2, 3}));
  CHECK(server.state_of(1) == JobState::cancelled);
  CHECK(server.told("someone else") == 1);
  CHECK(kafka.throttled.empty());
}

TEST_CASE_FIXTURE(Served, "a topic that is created again is neither moved nor reconfigured") {
  begin_slowly();
  REQUIRE(server.configs->alter(unclean_for(5s), alice).ok());
  kafka.cancel_move(0);
  kafka.cluster.metadata.topics["orders"].id = {{2, 2}};
  kafka.cluster.metadata.topic_names = {{TopicId{{2, 2}}, "orders"}};
  server.run_for(1min);
  CHECK(server.state_of(1) == JobState::done);
  for (PartitionIndex index = 0; index < 3; ++index) CHECK(replicas(index) == ids({1, 2, 3}));
  CHECK(configs_of(kafka).at(unclean) == "true");
  CHECK(server.told("went with its topic") == 1);
}

TEST_CASE_FIXTURE(Served, "a queued move waits, and says why, while it cannot start") {
  REQUIRE(server.moves->start(request, alice).ok());
  kafka.clock().sleep_until(kafka.clock().now() + 10s);
  ConfigMap& broker_4 = kafka.cluster.metadata.brokers.at(BrokerId{4}).overrides.values;
  MoveBlocker cause = MoveBlocker::target_down;
  SUBCASE("its target is down") { kafka.stop(BrokerId{4}); }
  SUBCASE("its target has been cordoned") {
    broker_4[std::string(cordon_key)] = "*";
    cause = MoveBlocker::unsafe_to_start;
  }
  server.run_for(1min);
  CHECK(replicas(1) == ids({1, 2, 3}));
  const auto blocked_by = progress_of(server.shown(), request.partitions).partitions[1].blocked_by;
  REQUIRE(blocked_by);
  CHECK(blocked_by->cause == cause);
  broker_4.clear();
  kafka.start(BrokerId{4});
  server.run_for(1min);
  CHECK(server.state_of(1) == JobState::done);
}

TEST_CASE_FIXTURE(Served, "a job that Kafka refuses is not kept, and one under way keeps trying") {
  kafka.refuses_moves = true;
  CHECK(server.moves->start(request, alice).error().code == ErrorCode::not_authorized);
  server.restart();
  CHECK(server.store->read()->jobs.empty());
  kafka.refuses_moves = false;
  REQUIRE(server.moves->start(request, alice).ok());
  kafka.refuses_moves = true;
  server.run_for(1min);
  CHECK(server.told("job 1 is held up") == 1);
  kafka.refuses_moves = false;
  server.run_for(1min);
  CHECK(server.state_of(1) == JobState::done);
}

TEST_CASE_FIXTURE(Served, "nothing is sent to Kafka that could not be stored") {
  kafka.before_call = [](int) {};
  fs::remove_all(path + "/jobs");
  CHECK(server.moves->start(request, alice).error().code == ErrorCode::io_error);
  CHECK(server.configs->alter(unclean_for(5s), alice).error().code == ErrorCode::io_error);
  CHECK(kafka.rates.empty());
  CHECK(replicas(0) == ids({1, 2, 3}));
  CHECK_FALSE(configs_of(kafka).contains(unclean));
}

TEST_CASE_FIXTURE(Served, "a reordering is done at once, and the last twenty jobs are kept") {
  for (int job = 1; job <= 22; ++job) {
    const Assignment line{"orders", 0, job % 2 == 0 ? ids({1, 2, 3}) : ids({2, 1, 3})};
    CHECK(server.moves->start({{line}}, alice)->job_id == JobId{job});
    CHECK(server.state_of(job) == JobState::done);
    CHECK(preferred_replicas_lead(kafka));
    server.restart();
  }
  CHECK(server.store->read()->jobs.size() == 20);
  const int calls = kafka.calls;
  server.run_for(10s);
  CHECK(kafka.calls == calls);
}

TEST_CASE_FIXTURE(Served, "a snapshot from before a move ended does not read as a mismatch") {
  Snapshot old = kafka.cluster;
  old.taken_at = WallTime();
  REQUIRE(server.moves->start(request, alice).ok());
  server.run_for(1min);
  show_work(old, *server.store->read(), std::nullopt);
  CHECK(progress_of(old, request.partitions).count(MoveState::running) == 3);
}

TEST_CASE_FIXTURE(Served, "a timed config lasts its time, and yields to a later change") {
  configs_of(kafka)["retention.ms"] = "1";
  AlterConfigs timed{.name = "orders", .set = {{"retention.ms", "2"}}, .expires_after_ms = 1min};
  REQUIRE(server.configs->alter(timed, alice).ok());
  CHECK(server.shown().metadata.topic("orders")->overrides.expiries.at("retention.ms").restore ==
        "1");
  server.run_for(59s);
  CHECK(configs_of(kafka).at("retention.ms") == "2");
  std::string expected = "1";
  SUBCASE("nobody changes it") {}
  SUBCASE("it is changed on Kafka") { expected = configs_of(kafka)["retention.ms"] = "3"; }
  SUBCASE("it is set for good through the server") {
    timed.expires_after_ms.reset();
    REQUIRE(TimedConfigs::is_about_timers(timed, *server.store->read()));
    REQUIRE(server.configs->alter(timed, alice).ok());
    expected = "2";
  }
  SUBCASE("Kafka refuses for a while") {
    kafka.refuses_configs = true;
    server.run_for(1min);
    CHECK(server.told("cannot be ended yet") == 1);
    kafka.refuses_configs = false;
  }
  server.run_for(20s);
  CHECK(configs_of(kafka).at("retention.ms") == expected);
  CHECK(server.store->read()->timed_configs.empty());
}

TEST_CASE_FIXTURE(Served, "two servers that both time unclean election leave it off") {
  Server other(kafka, path + "/other");
  Duration period = 10s;
  SUBCASE("the second one ends first") {}
  SUBCASE("the second one ends last") { period = 50s; }
  REQUIRE(server.configs->alter(unclean_for(30s), alice).ok());
  REQUIRE(other.configs->alter(unclean_for(period), alice).ok());
  for (int second = 0; second < 40; ++second) {
    server.run_for(1s);
    other.run_for(1s);
  }
  CHECK(configs_of(kafka)[unclean] != "true");
  CHECK(other.store->read()->timed_configs.empty());
}

TEST_CASE_FIXTURE(Served, "timed unclean election ends as off, though it read as on before") {
  configs_of(kafka)[unclean] = "true";
  REQUIRE(server.configs->alter(unclean_for(5s), alice).ok());
  server.run_for(7s);
  CHECK(configs_of(kafka).at(unclean) == "false");
}

TEST_CASE_FIXTURE(StateFolder, "an extension that fails does not lengthen a timer") {
  FakeKafka kafka(Fault::unreachable, 3);
  Server server(kafka, path + "/jobs");
  REQUIRE(server.configs->alter(unclean_for(5s), alice).ok());
  REQUIRE_FALSE(server.configs->alter(unclean_for(1h), alice).ok());
  server.run_for(7s);
  CHECK_FALSE(configs_of(kafka).contains(unclean));
}

TEST_CASE_FIXTURE(Served, "a queued move does not overwrite a change made during its step") {
  REQUIRE(server.moves->start(request, alice).ok());
  kafka.clock().sleep_until(kafka.clock().now() + 20s);
  kafka.before_call = [&, second = kafka.calls + 1](int call) {
    if (call == second) kafka.partitions()[1].replicas = ids({3, 2, 1});
  };
  server.run_for(1min);
  CHECK(replicas(1) == ids({3, 2, 1}));
}

TEST_CASE_FIXTURE(Served,
                  "the throttle of a move that someone retargets goes when that move ends") {
  begin_slowly();
  // The Kafka backend keeps this file while a rate of its own is in use.
  REQUIRE(save_file(server.store->throttle_journal(), "{}").ok());
  kafka.partitions()[0].reassignment->target = ids({4, 2, 3});
  server.run_for(20s);
  CHECK(server.state_of(1) == JobState::cancelled);
  CHECK(kafka.throttled == std::set{0});
  server.restart();
  server.run_for(3min);
  CHECK(kafka.throttled.empty());
}

TEST_CASE_FIXTURE(Served, "a value that may be secret is not timed") {
  const AlterConfigs secret{ConfigScope::cluster, "", {{"plugin.token", "x"}}, {}, 1min, true};
  CHECK(server.configs->alter(secret, alice).error().code == ErrorCode::unsupported);
  CHECK(server.configs->alter(unclean_for(0s), alice).error().code == ErrorCode::invalid_usage);
}

TEST_CASE_FIXTURE(Served, "files that cannot be trusted are refused") {
  begin_slowly();
  const std::string file = path + "/jobs/job-1.json";
  const std::string text = *read_saved_text(file);
  const auto refusal = [&](const std::string& contents) {
    REQUIRE(save_file(file, contents).ok());
    return JobStore::open(path + "/jobs", "fake").error().code;
  };
  CHECK(JobStore::open(path + "/jobs", "another").error().code == ErrorCode::wrong_cluster);
  CHECK(refusal(text.substr(0, text.size() / 2)) == ErrorCode::corrupt);
  CHECK(refusal(R"({"jobs_version":1,"cluster_id":"fake"})") == ErrorCode::corrupt);
  CHECK(refusal(R"({"jobs_version":2,"job":7})") == ErrorCode::newer_format);
}

}  // namespace
}  // namespace regent
