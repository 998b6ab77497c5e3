#include "admin/backend/kafka/controller_view.h"

#include "cluster/wire/describe_quorum.h"
#include "cluster/wire/list_partition_reassignments.h"

namespace regent {
namespace {

/// Kept short: a broker holds a request for a minute while it looks for a controller.
constexpr Duration controller_answer_wait = 5s;
/// A healthy voter fetches twice a second.
constexpr std::int64_t voter_silence_ms = 10'000;

Status read_moves(KafkaClient& client, ControllerView& view) {
  const wire::ListPartitionReassignmentsRequest request{
      .timeout_ms = static_cast<std::int32_t>(controller_answer_wait.count())};
  const auto listed = client.ask_controller(request, {.wait = controller_answer_wait});
  if (!listed && listed.error().code == ErrorCode::unsupported) return listed.error();
  if (!listed || is_retriable(listed->error)) {
    view.answers = false;
    return {};
  }
  if (listed->error == wire::KafkaError::cluster_authorization_failed) {
    view.withheld.insert(Withheld::reassignments);
    return {};
  }
  REGENT_TRY(kafka_status(listed->error, "list the reassignments", listed->error_message));
  for (const auto& topic : listed->topics) {
    for (const auto& each : topic.partitions) {
      const Reassignment move{.original = without(each.replicas, each.adding),
                              .target = without(each.replicas, each.removing)};
      if (move.original.empty() || move.target.empty()) continue;
      view.moves[{topic.name, each.index}] = {each.replicas, move};
    }
  }
  return {};
}

void read_quorum(KafkaClient& client, ControllerView& view) {
  const wire::DescribeQuorumRequest request{{{std::string(wire::kraft_metadata_topic), {{0}}}}};
  const auto described = client.ask_controller(request, {.wait = controller_answer_wait});
  if (!described) return;
  if (refused_with(*described, wire::KafkaError::cluster_authorization_failed)) {
    view.withheld.insert(Withheld::quorum);
  }
  if (described->topics.empty() || described->topics[0].partitions.empty()) return;
  const auto& log = described->topics[0].partitions[0];
  if (log.error != wire::KafkaError::none) return;
  view.kraft_leader = log.leader;
  std::int64_t now = -1;
  for (const auto& voter : log.voters) now = std::max(now, voter.last_fetch_ms);
  for (const auto& voter : log.voters) {
    view.kraft->voters.push_back(voter.id);
    const bool silent = voter.end_offset < 0 || now - voter.last_fetch_ms > voter_silence_ms;
    if (silent && voter.id != log.leader) view.kraft->absent.push_back(voter.id);
  }
  KraftLog& copied = view.kraft->log.emplace(KraftLog{log.leader_epoch, log.high_watermark});
  for (const auto* replicas : {&log.voters, &log.observers}) {
    for (const auto& each : *replicas) {
      KraftReplica& replica = copied.replicas.emplace_back(KraftReplica{each.id});
      if (each.end_offset >= 0) replica.end_offset = each.end_offset;
      if (each.last_fetch_ms >= 0)
        replica.silent_ms = std::max<std::int64_t>(now - each.last_fetch_ms, 0);
    }
  }
  std::ranges::sort(copied.replicas, {}, &KraftReplica::node);
  std::ranges::sort(view.kraft->voters);
  std::ranges::sort(view.kraft->absent);
}

}  // namespace

Result<ControllerView> read_controller_view(KafkaClient& client, bool with_quorum) {
  ControllerView view;
  if (client.version_of(wire::describe_quorum_api)) view.kraft.emplace();
  REGENT_TRY(read_moves(client, view));
  if (with_quorum && view.kraft && view.answers) read_quorum(client, view);
  return view;
}

}  // namespace regent
