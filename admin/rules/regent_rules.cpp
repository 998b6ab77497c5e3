#include "admin/rules/rules.h"

#include <algorithm>

#include "admin/rules/controller_dry_run.h"
#include "cluster/config/config_layers.h"
#include "cluster/controller/impact.h"

namespace regent {
namespace {

class RegentRules final : public Rules {
 public:
  explicit RegentRules(const Snapshot& snapshot)
      : snapshot_(snapshot), metadata_(snapshot.metadata) {}

  ClusterBehaviour behaviour() const override {
    return {.brokers_agree_on_cleanup = metadata_.cluster.has_safeguards()};
  }
  Status require_understood() const override { return {}; }
  std::optional<std::string> caveat() const override { return std::nullopt; }

  std::int32_t min_isr_in_force(const PartitionState& state,
                                std::int32_t configured) const override {
    return state.capped_min_isr(configured);
  }

  bool can_serve(const TopicPartition&, BrokerId broker) const override {
    return metadata_.is_up(broker);
  }

  // Only a lost disk leaves no candidate at all, and that is reported as disk_lost.
  bool needs_unclean_election(const TopicPartition&) const override { return false; }

  UncleanDecider unclean_decider() const override { return {unclean_election_decider(metadata_)}; }

  Impact impact_of_losing(const BrokerList& lost) const override {
    return regent::impact_of_losing(metadata_, lost);
  }

  std::vector<std::string> doubts_about_losing(const BrokerList&) const override { return {}; }

  bool knows_moves() const override {
    return !snapshot_.withheld.contains(Withheld::reassignments);
  }

  BrokerList awaited_by_move(const PartitionState& state) const override {
    // Replicas that stay are waited for only if too few would be in sync without them.
    const Reassignment& move = *state.reassignment;
    const auto able = std::ranges::count_if(move.target, [&](BrokerId id) {
      return metadata_.broker(id) != nullptr && metadata_.broker(id)->can_follow();
    });
    const bool too_few = able < std::min<std::int64_t>(state.min_isr, std::ssize(move.target));
    return too_few ? move.target : without(move.target, move.original);
  }

  std::optional<std::int64_t> move_throttle(const TopicPartition& name, BrokerId,
                                            bool) const override {
    const auto job = metadata_.jobs.find(metadata_.partition(name)->reassignment->job);
    return job == metadata_.jobs.end() ? std::nullopt : job->second.record.throttle;
  }

  // A leaderless partition keeps its eligible replicas through any change.
  std::vector<TopicPartition> harmed_by_min_isr_change(const Topic&, std::int32_t) const override {
    return {};
  }

  bool is_dynamic(std::string_view key) const override {
    const ConfigKey* known = find_broker_key(key);
    return known != nullptr && known->dynamic;
  }

  Result<AdminReply> answer(const AdminRequest& request) const override {
    return std::visit(
        [&]<class Request>(const Request& typed) -> Result<AdminReply> {
          if constexpr (requires(Draft draft) { decide(draft, typed, Principal()); }) {
            return as_admin_reply(dry_run_on(snapshot_, typed));
          }
          return Error{ErrorCode::unsupported, "only the cluster itself can answer that"};
        },
        request);
  }

 private:
  const Snapshot& snapshot_;
  const Metadata& metadata_;
};

}  // namespace

std::unique_ptr<Rules> regent_rules(const Snapshot& snapshot) {
  return std::make_unique<RegentRules>(snapshot);
}

}  // namespace regent
