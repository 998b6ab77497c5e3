#include "cluster/controller/stored_metadata.h"

#include "cluster/base/json_text.h"
#include "tests/unit/controller/controller_rig.h"

using namespace regent;

namespace {

void commit_to(StoreContents& contents, const Commit& commit) {
  std::size_t bytes = 0;
  for (const StoreWrite& write : commit) {
    bytes += write.key.size() + write.value.value_or("").size() + store_write_overhead;
    if (write.value) {
      contents[write.key] = *write.value;
    } else {
      contents.erase(write.key);
    }
  }
  CHECK(bytes <= max_commit_bytes);
}

StoreContents store_of(const std::vector<Step>& steps) {
  StoreContents contents;
  for (const Commit& commit : CommitWriter({}, max_commit_bytes).write(steps)) {
    commit_to(contents, commit);
  }
  return contents;
}

}  // namespace

TEST_CASE("JSON that is written as text equals the library's") {
  ControllerRig rig(3);
  rig.create({ids({1, 2}), ids({2, 1})}, 2);
  rig.crash({1});
  const auto check_same = [](const auto& value) {
    CHECK_EQ(json_text(value), dump_json(as_json(value)));
  };
  REQUIRE(rig.steps.size() > 3);
  for (const Step& step : rig.steps) {
    if (step.change) std::visit(check_same, *step.change);
    check_same(step.events);
  }
  for (int byte = 0; byte < 256; ++byte) check_same("a" + std::string(1, static_cast<char>(byte)));
  check_same(std::string("Zürich"));
  check_same(std::vector{INT64_MIN, INT64_MAX});
}

TEST_CASE("a successor completes a decision that was cut off after any write") {
  ControllerRig rig(3);
  rig.create({ids({1, 2}), ids({2, 1}), ids({1, 3})}, 2);
  const StoreContents before = store_of(std::exchange(rig.steps, {}));
  SUBCASE("a broker dies") { rig.crash({1}); }
  SUBCASE("a topic is deleted") { REQUIRE(rig.ask(DeleteTopics{{"t"}}).ok()); }
  SUBCASE("a topic grows") { REQUIRE(rig.ask(AddPartitions{"t", 6}).ok()); }
  SUBCASE("min ISR changes") {
    REQUIRE(rig.ask(AlterConfigs{.name = "t", .set = {{"min.insync.replicas", "1"}}}).ok());
  }
  SUBCASE("a job starts") {
    REQUIRE(rig.ask(StartReassignment{{{"t", 0, ids({3, 2})}, {"t", 1, ids({3, 1})}}}).ok());
  }

  const StoredMetadata start = *decode_metadata(before);
  const std::vector<Commit> commits = CommitWriter(start, 1).write(rig.steps);
  REQUIRE(commits.size() > 2);
  StoreContents contents = before;
  for (const Commit& commit : commits) {
    commit_to(contents, commit);
    ControllerRig successor(0);
    successor.state.metadata = decode_metadata(contents)->metadata;
    successor.run([](Draft& draft) { finish_earlier_decisions(draft, {}, {}, {}); });
    const auto& topics = successor.metadata().topics;
    CHECK((topics == start.metadata.topics || topics == rig.metadata().topics));
  }
  CHECK(decode_metadata(contents)->metadata == rig.metadata());
  CHECK(decode_metadata(contents)->orphan_keys.empty());
}

TEST_CASE("history is bounded, and a successor carries on with its open page") {
  std::vector<Step> steps{{ClusterRecord{.id = "c"}}};
  const auto total = static_cast<std::int64_t>(history_limit) + 520;
  for (std::int64_t number = 0; number < total; ++number) {
    steps.push_back({std::nullopt, {{.records = number}}});
  }
  StoreContents contents = store_of(steps);
  CommitWriter successor(*decode_metadata(contents), max_commit_bytes);
  commit_to(contents, successor.write({{std::nullopt, {{.records = total}}}}).at(0));

  const std::deque<HistoryEvent> history = decode_metadata(contents)->history;
  CHECK(history.front().records == 500);
  CHECK(history.back().records == total);
  CHECK(history.size() == history_limit + 21);
}

TEST_CASE("stored values that cannot be read are refused by key") {
  ControllerRig rig(1);
  rig.create({ids({1})});
  StoreContents contents = store_of(rig.steps);
  const std::string key = "/brokers/topics/t/partitions/0/state";
  ErrorCode expected = ErrorCode::corrupt;
  SUBCASE("missing") { contents.erase(key); }
  SUBCASE("cut short") { contents[key].resize(20); }
  SUBCASE("newer") {
    contents[key] = fmt::format(R"({{"format":{}}})", metadata_format + 1);
    expected = ErrorCode::newer_format;
  }
  const Error error = decode_metadata(contents).error();
  CHECK(error.code == expected);
  CHECK(error.message.find(key) != std::string::npos);
}
