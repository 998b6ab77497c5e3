// Plan, topics, election and snapshot files from their bytes on; the first byte chooses which.

#include <set>

#include "admin/input/input_files.h"
#include "admin/input/snapshot_file.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/text_decoding.h"
#include "cluster/model/change.h"
#include "tests/fuzz/targets.h"

namespace regent::fuzz {
namespace {

enum FileKind : std::uint8_t { plan_kind, topics_kind, elections_kind, snapshot_kind, file_kinds };

constexpr std::string_view sample_plan =
    R"({"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2],)"
    R"("log_dirs":["any","/data"]},{"topic":"orders","partition":1,"replicas":[2,1]}]})";

Snapshot sample_snapshot() {
  constexpr BrokerId one{1};
  constexpr BrokerId two{2};
  constexpr TopicId orders{{7, 9}};
  constexpr WallTime morning{1'738'314'842'120ms};
  const Overrides timed{{{"min.insync.replicas", "2"}}, {{"min.insync.replicas", {morning, "1"}}}};
  const PartitionState moving{{one, two},
                              two,
                              LeaderEpoch{4},
                              PartitionVersion{8},
                              {two},
                              {one},
                              {},
                              2,
                              Reassignment{JobId{1}, {two}, {one}}};
  ClusterView view{.answered_by = two, .taken_at = morning, .unreachable = {one}};
  view.store = {"zookeeper", "h:2181", false, morning, 40ms, "no session"};
  for (const Change& change : std::vector<Change>{
           ClusterRecord{"abc", timed, Incarnation{5}, JobId{1}},
           BrokerRecord{one, "a", {"h", 9092}, "http://h:10092", {"/data"}},
           BrokerRecord{.id = two, .liveness = Liveness::stopping},
           TopicUpdate{"orders", orders, timed, 2, {moving, {.replicas = {two, one}}}},
           JobUpdate{{.id = JobId{1}}, 1, {{{orders, 0}, {two}, {one}}}}}) {
    apply(view.metadata, change);
  }
  const ReplicaStatus replica{{orders, 0}, 1, {LeaderEpoch{0}, 12}, 10, 300, 50, true};
  view.statuses = {{two, true, view.store, {{"/data", 100, 20}}, {replica}}};
  return snapshot_of(view, {Capability::history}, JobId{1});
}

template <class File>
bool check_input_file(const Result<File>& file) {
  static const Metadata cluster = sample_snapshot().metadata;
  if (!succeeded(file)) return false;
  for (const std::string& note : file->notes) check_message(note);
  succeeded(check_against(cluster, *file));
  return true;
}

bool check_plan(const Result<PlanFile>& plan) {
  if (!check_input_file(plan)) return false;
  REGENT_CHECK(!plan->partitions.empty() && plan->places.size() == plan->partitions.size());
  std::set<TopicPartition> named;
  for (const Assignment& entry : plan->partitions) {
    REGENT_CHECK(named.insert({entry.topic, entry.partition}).second);
    REGENT_CHECK(std::set(entry.replicas.begin(), entry.replicas.end()).size() ==
                 entry.replicas.size());
  }
  return true;
}

bool check_snapshot(ByteView bytes) {
  const auto text = decode_saved_text(bytes);
  if (!succeeded(text)) return succeeded(snapshot_from_broker(bytes));
  const auto snapshot = parse_snapshot_file({"snapshot.json", *text});
  if (!succeeded(snapshot)) return succeeded(snapshot_from_broker(bytes));
  const std::string saved = snapshot_to_json(*snapshot);
  REGENT_CHECK(snapshot_to_json(*snapshot_from_json(saved)) == saved);
  return true;
}

bool run_plan(ByteView input) {
  const int kind = take_choice(input) % file_kinds;
  if (kind == snapshot_kind) return check_snapshot(input);
  const auto text = decode_saved_text(input);
  if (!succeeded(text)) return false;
  const SourceText source{"file.json", *text};
  if (kind == plan_kind) return check_plan(parse_plan(source));
  if (kind == topics_kind) return check_input_file(parse_topics(source));
  return check_input_file(parse_elections(source));
}

std::vector<Bytes> plan_seeds() {
  Bytes utf16 = "\xff\xfe";
  for (const char letter : sample_plan) utf16 += {letter, '\0'};
  return {
      with_choice(plan_kind, sample_plan),
      with_choice(plan_kind, utf16),
      with_choice(plan_kind, fmt::format("Current partition replica assignment\n{0}\n\nProposed "
                                         "partition reassignment configuration\n{0}\n",
                                         sample_plan)),
      with_choice(plan_kind,
                  "```json\r\n// moved\r\n{partitions: [ /* one */\r\n> {'topic': "
                  "\u201c\\u006frders\u201d, Partition: \"0\", replicas: [1, 2,],},]}\r\n```\r\n"),
      with_choice(topics_kind, R"({"version":1,"topics":[{"topic":"orders"},{"topic":"ordres"}]})"),
      with_choice(topics_kind, "orders\npayments\n"),
      with_choice(elections_kind, R"({"partitions":[{"topic":"orders","partition":1}]})"),
      with_choice(elections_kind, sample_plan),
      with_choice(snapshot_kind, sample_plan),
      with_choice(snapshot_kind,
                  "Topic: t\tPartitionCount: 2\tReplicationFactor: 2\tConfigs: a=1,b=x,y\n"
                  "\tTopic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1,2\tElr: N/A\n"
                  "> Topic: t Partition: 1 Leader: none\nReplicas: 3,2 Isr: Elr: 3\n"),
      with_choice(snapshot_kind, snapshot_to_json(sample_snapshot())),
  };
}

}  // namespace

const Target plan_target{run_plan, plan_seeds};

}  // namespace regent::fuzz
