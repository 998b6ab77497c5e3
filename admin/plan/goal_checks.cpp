#include "admin/plan/problem.h"

#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

Status check_targets(const Metadata& metadata, const Goal& goal) {
  if (goal.brokers.empty()) return fail(ErrorCode::invalid_usage, "no target broker was given");
  for (const BrokerId id : goal.brokers) {
    const BrokerRecord* broker = metadata.broker(id);
    if (broker == nullptr) {
      return fail(ErrorCode::unknown_broker,
                  "there is no broker {}; the live brokers are {}. A new broker must be started "
                  "before replicas are planned for it",
                  id, to_string(metadata.live_brokers()));
    }
    if (broker->liveness != Liveness::live) {
      return fail(ErrorCode::broker_down,
                  "broker {} is {}, so it cannot be a target. Start it, or leave it out of the "
                  "list to move its replicas elsewhere; the live brokers are {}",
                  id, name_of(broker->liveness), to_string(metadata.live_brokers()));
    }
    if (std::ranges::count(goal.brokers, id) > 1) {
      return fail(ErrorCode::invalid_usage, "broker {} is listed twice", id);
    }
  }
  return {};
}

Status check_topics(const Metadata& metadata, const std::vector<std::string>& topics) {
  for (const std::string& name : topics) {
    if (metadata.topic(name) != nullptr) continue;
    const auto likely = nearest(name, topic_names_in(metadata));
    return fail(ErrorCode::unknown_topic, "there is no topic \"{}\"{}", printable(name),
                likely ? fmt::format(". Did you mean \"{}\"?", printable(*likely)) : "");
  }
  return {};
}

/// The topics of `current` with more than `replicas` replicas, as "orders (3 replicas)".
std::vector<std::string> topics_above(const std::vector<Assignment>& current,
                                      std::size_t replicas) {
  std::map<std::string, std::size_t> widest;
  for (const Assignment& line : current) {
    if (line.replicas.size() <= replicas) continue;
    widest[line.topic] = std::max(widest[line.topic], line.replicas.size());
  }
  std::vector<std::string> names;
  names.reserve(widest.size());
  for (const auto& [topic, factor] : widest) {
    names.push_back(fmt::format("{} ({} replicas)", printable(topic), factor));
  }
  return names;
}

Status check_factors(const Goal& goal, const std::vector<Assignment>& current) {
  const auto targets = std::ssize(goal.brokers);
  if (!goal.replication_factor) {
    const auto too_wide = topics_above(current, targets);
    if (too_wide.empty()) return {};
    return fail(ErrorCode::invalid_replication_factor,
                "{} ({}) cannot hold {}: each replica of a partition needs a broker of its own.\n"
                "The ways out:\n"
                "  - give more target brokers\n"
                "  - leave {} out of the plan\n"
                "  - keep fewer copies: regent reassign --generate ... --replication-factor {} "
                "--allow-decrease",
                counted(targets, "broker"), to_string(goal.brokers), join_some(too_wide),
                too_wide.size() == 1 ? "that topic" : "those topics", targets);
  }
  const std::int32_t factor = *goal.replication_factor;
  if (factor < 1 || factor > targets) {
    return fail(ErrorCode::invalid_replication_factor,
                "replication factor {} is not possible on {} ({}): give more target brokers, or a "
                "factor from 1 to {}",
                factor, counted(targets, "broker"), to_string(goal.brokers), targets);
  }
  const auto lowered = topics_above(current, factor);
  if (lowered.empty() || goal.allow_decrease) return {};
  return fail(
      ErrorCode::unsafe,
      "replication factor {} would drop copies of {}. Add --allow-decrease if that is meant",
      factor, join_some(lowered));
}

Status check_replacements(const Goal& goal, const Problem& problem,
                          const std::vector<Assignment>& current) {
  std::vector<std::string> stranded;
  for (std::size_t at = 0; at < current.size(); ++at) {
    if (problem.partitions[at].barred.size() < goal.brokers.size()) continue;
    stranded.push_back(printable(to_string(current[at].name())));
  }
  if (stranded.empty()) return {};
  return fail(ErrorCode::invalid_replication_factor,
              "no broker can take the place of broker {} in {}: every target ({}) holds a replica "
              "already. Add a broker, or lower the replication factor first",
              *goal.only_on, join_some(stranded), to_string(goal.brokers));
}

void warn_of_targets(const Metadata& metadata, const Goal& goal, Plan& plan) {
  BrokerList rackless;
  for (const BrokerId id : goal.brokers) {
    const BrokerRecord& broker = *metadata.broker(id);
    if (!broker.rack) rackless.push_back(id);
    if (broker.disk_full) {
      plan.warnings.push_back(
          fmt::format("broker {} is out of disk space, which blocks moves to it", id));
    }
  }
  if (goal.rack_aware && !rackless.empty() && rackless.size() < goal.brokers.size()) {
    plan.warnings.push_back(
        fmt::format("the brokers without a rack ({}) count as one rack; --disable-rack-aware "
                    "ignores racks altogether",
                    to_string(rackless)));
  }
}

Status warn_of_partitions(const Snapshot& snapshot, const Goal& goal, Plan& plan) {
  std::int64_t moving = 0;
  std::int64_t unsized = 0;
  std::set<std::string> without_spare;
  for (const Assignment& line : plan.current) {
    const PartitionState& state = *snapshot.metadata.partition(line.name());
    if (state.reassignment) ++moving;
    if (goal.balance == Balance::bytes && !size_of(snapshot, line.name())) ++unsized;
    const auto factor = goal.replication_factor;
    if (factor && *factor < std::ssize(line.replicas) && *factor <= state.min_isr) {
      without_spare.insert(printable(line.topic));
    }
  }
  if (unsized > 0 && unsized == std::ssize(plan.current)) {
    return fail(ErrorCode::invalid_input,
                "balancing bytes needs the partitions' sizes, and none is known. A snapshot gives "
                "them as size_bytes; --balance replicas needs none");
  }
  if (unsized > 0) {
    plan.warnings.push_back(
        fmt::format("{} of unknown size counted as empty", counted(unsized, "partition")));
  }
  if (moving > 0) {
    plan.warnings.push_back(
        fmt::format("{} already moving counted at the target; executing needs --additional",
                    counted(moving, "partition")));
  }
  if (!without_spare.empty()) {
    plan.warnings.push_back(fmt::format(
        "with replication factor {}, losing one broker stops acks=all writes to {}",
        *goal.replication_factor, join_some({without_spare.begin(), without_spare.end()})));
  }
  return {};
}

}  // namespace

Status check_names(const Metadata& metadata, const Goal& goal) {
  if (goal.balance == Balance::leaders && goal.replication_factor) {
    return fail(ErrorCode::invalid_usage,
                "--balance leaders only reorders replicas, so it cannot change their number");
  }
  if (goal.band && (goal.balance == Balance::replicas || goal.balance == Balance::none ||
                    goal.balance == Balance::leaders)) {
    return fail(ErrorCode::invalid_usage,
                "--balance {} is exact, so it takes no --band; --balance load does",
                name_of(goal.balance));
  }
  REGENT_TRY(check_targets(metadata, goal));
  return goal.topics ? check_topics(metadata, *goal.topics) : Status();
}

Status check_feasible(const Snapshot& snapshot, const Goal& goal, const Problem& problem,
                      Plan& plan) {
  REGENT_TRY(goal.only_on ? check_replacements(goal, problem, plan.current)
                          : check_factors(goal, plan.current));
  warn_of_targets(snapshot.metadata, goal, plan);
  return warn_of_partitions(snapshot, goal, plan);
}

}  // namespace regent
