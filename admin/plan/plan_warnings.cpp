#include "admin/plan/plan.h"

#include <algorithm>
#include <set>

#include "admin/plan/drain_plan.h"
#include "admin/rules/rules.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

enum class RackHarm { none, stops_writes, offline };

/// The worst that losing one rack does to a partition on these replicas, and which rack that is.
std::pair<RackHarm, std::string> worst_rack(const Metadata& metadata, const Rules& rules,
                                            const BrokerList& replicas, std::int32_t configured) {
  std::map<std::string_view, std::int64_t> held;
  for (const BrokerId id : replicas) {
    const BrokerRecord* broker = metadata.broker(id);
    if (broker != nullptr && broker->rack) ++held[*broker->rack];
  }
  const auto fullest = std::ranges::max_element(held, {}, [](const auto& it) { return it.second; });
  if (fullest == held.end()) return {};
  const std::int64_t left = std::ssize(replicas) - fullest->second;
  if (left >= rules.min_isr_in_force({.replicas = replicas}, configured)) return {};
  return {left == 0 ? RackHarm::offline : RackHarm::stops_writes, std::string(fullest->first)};
}

std::vector<std::string> rack_warnings(const Snapshot& snapshot,
                                       const std::vector<Assignment>& plan) {
  const Metadata& metadata = snapshot.metadata;
  std::set<std::string_view> racks;
  for (const auto& [id, broker] : metadata.brokers) {
    if (broker.rack) racks.insert(*broker.rack);
  }
  if (racks.size() < 2) return {};
  const auto rules = rules_of(snapshot);
  std::map<std::pair<RackHarm, std::string>, std::vector<TopicPartition>> exposed;
  const Topic* topic = nullptr;
  std::int32_t configured = 1;
  for (const Assignment& line : plan) {
    const PartitionState* state = metadata.partition(line.name());
    if (state == nullptr || eventual_replicas(*state) == line.replicas) continue;
    if (topic == nullptr || topic->name != line.topic) {
      topic = metadata.topic(line.topic);
      configured = topic_policy(metadata, *topic).min_isr;
    }
    const auto after = worst_rack(metadata, *rules, line.replicas, configured);
    if (after.first > worst_rack(metadata, *rules, eventual_replicas(*state), configured).first) {
      exposed[after].push_back(line.name());
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [harm, partitions] : exposed) {
    const std::string count = counted(std::ssize(partitions), "partition");
    warnings.push_back(
        fmt::format("afterwards, losing rack {} would {}, which no rack's loss does now: {}",
                    printable(harm.second),
                    harm.first == RackHarm::offline ? "take " + count + " offline"
                                                    : "stop acks=all writes to " + count,
                    printable(list_partitions(partitions))));
  }
  return warnings;
}

}  // namespace

std::map<BrokerId, std::vector<TopicPartition>> moves_that_cannot_finish(
    const Snapshot& snapshot, const std::vector<Assignment>& plan) {
  const auto rules = rules_of(snapshot);
  std::map<BrokerId, std::vector<TopicPartition>> waiting;
  for (const Assignment& line : plan) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    if (state == nullptr || std::ranges::is_permutation(state->replicas, line.replicas)) continue;
    const PartitionState moving{
        .min_isr = state->min_isr,
        .reassignment = Reassignment{.original = without(state->replicas, state->adding()),
                                     .target = line.replicas}};
    for (const BrokerId id : rules->awaited_by_move(moving)) {
      if (!rules->can_serve(line.name(), id)) waiting[id].push_back(line.name());
    }
  }
  return waiting;
}

std::vector<std::string> warnings_about(const Snapshot& snapshot,
                                        const std::vector<Assignment>& plan) {
  std::vector<std::string> warnings = rack_warnings(snapshot, plan);
  if (snapshot.described) {
    warnings.emplace_back(
        "if the brokers have racks, this plan may put all of a partition's replicas in one");
  }
  for (const auto& [id, partitions] : moves_that_cannot_finish(snapshot, plan)) {
    warnings.push_back(fmt::format(
        "the move of {} cannot finish while broker {} {}", printable(list_partitions(partitions)),
        id, snapshot.metadata.is_up(id) ? "has its copy in a failed log directory" : "is down"));
  }
  if (const auto undone = drains_undone_by(snapshot, plan); !undone.empty()) {
    warnings.push_back(fmt::format("the plan lets a drained broker lead {} again",
                                   printable(list_partitions(undone))));
  }
  return warnings;
}

}  // namespace regent
