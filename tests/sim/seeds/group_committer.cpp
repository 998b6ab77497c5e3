#include "tests/sim/seeds/group_committer.h"

#include "cluster/model/topic_name.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/offset_commit.h"
#include "cluster/wire/offset_fetch.h"
#include "tests/sim/checks/violation.h"
#include "tests/sim/cluster/recovery.h"

namespace regent::sim {
namespace {

constexpr const char* committing_group = "readers";

}  // namespace

GroupCommitter::GroupCommitter(Cluster& cluster, TopicPartition partition)
    : cluster_(cluster), partition_(std::move(partition)), client_(cluster, "committer") {
  commit_and_rest();
}

std::optional<BrokerId> GroupCommitter::coordinator() const {
  const PartitionState* state =
      cluster_.stored().partition(TopicPartition{std::string(offsets_topic), 0});
  return state != nullptr ? state->leader : std::nullopt;
}

void GroupCommitter::commit_and_rest() {
  Random& random = cluster_.random();
  const std::optional<BrokerId> leader = coordinator();
  // At times it tries a broker that may only believe that it is the coordinator.
  const BrokerId broker = leader && random.percent(80) ? *leader : random.pick(cluster_.ids());
  if (!leader) {
    client_.call(broker, wire::FindCoordinatorRequest{.keys = {committing_group}},
                 [](const auto*) {});
  }
  const wire::OffsetCommitRequest request{
      .group = committing_group, .topics = {{partition_.topic, {{partition_.partition, ++sent_}}}}};
  // One at a time, or a late commit could rightly overwrite a greater one.
  client_.call(broker, request, [this, offset = sent_](const wire::OffsetCommitResponse* answer) {
    if (answer != nullptr &&
        answer->topics.at(0).partitions.at(0).error == wire::KafkaError::none) {
      acknowledged_ = offset;
    } else {
      unsettled_.insert(offset);
    }
    if (stopped_) return;
    next_commit_ = client_.loop().after(Duration(cluster_.random().between(0, 600)),
                                        [this] { commit_and_rest(); });
  });
}

void GroupCommitter::verify() {
  if (acknowledged_ < 0) return;
  await(cluster_, [&]() -> std::optional<std::string> {
    if (found_) return std::nullopt;
    if (const std::optional<BrokerId> leader = coordinator()) {
      client_.call(*leader, wire::OffsetFetchRequest{.group = committing_group},
                   [this](const wire::OffsetFetchResponse* answer) {
                     if (answer == nullptr || answer->error != wire::KafkaError::none) return;
                     found_ =
                         answer->topics.empty() ? -1 : answer->topics[0].partitions.at(0).offset;
                   });
    }
    return "the group's coordinator does not answer";
  });
  if (*found_ == acknowledged_ || unsettled_.contains(*found_)) return;
  violate(Invariant::records_keep_their_offsets, "the group committed offset {}, but is at {}",
          acknowledged_, *found_);
}

}  // namespace regent::sim
