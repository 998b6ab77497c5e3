#include "admin/monitor/cluster_metrics.h"

namespace regent {
namespace {

template <class Key>
std::int64_t count_or_zero(const std::map<Key, std::int64_t>& counts, Key key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

bool may_elect_for(Reason reason, bool of_seat, Decisions source) {
  if (reason == Reason::none) return source == Decisions::seen;
  if (reason == Reason::broker_lost || reason == Reason::preferred_election) {
    return source == Decisions::seen && !of_seat;
  }
  const bool is_of_seat = reason == Reason::seat_empty || reason == Reason::challenge_unanswered ||
                          reason == Reason::quorum_election;
  return reason < Reason::not_in_metadata && is_of_seat == of_seat;
}

}  // namespace

void write_cluster_metrics(Exposition& out, const ClusterTally& cluster, bool is_current) {
  const auto add_trouble = [&](std::int64_t count) {
    if (is_current || count > 0) out.add(count);
  };
  out.gauge("regent_brokers", "The cluster's brokers.");
  for (const Liveness state : {Liveness::live, Liveness::stopping, Liveness::down}) {
    const std::int64_t count = count_or_zero(cluster.brokers, state);
    if (is_current || (state == Liveness::down && count > 0)) {
      out.add(count, {{"state", std::string(name_of(state))}});
    }
  }
  out.gauge("regent_topics", "The cluster's topics.").add(cluster.topics);
  out.gauge("regent_partitions", "The cluster's partitions.").add(cluster.partitions);
  out.gauge("regent_offline_partitions", "The cluster's partitions with no leader.");
  add_trouble(cluster.offline);
  out.gauge("regent_under_min_isr_partitions",
            "The cluster's partitions that have a leader, but refuse writes with acks=all.");
  add_trouble(cluster.under_min_isr);
  out.gauge("regent_under_replicated_partitions",
            "The cluster's partitions that have a leader, and a replica out of sync.");
  add_trouble(cluster.under_replicated);
  out.gauge("regent_displaced_leader_partitions",
            "The cluster's partitions that are led by another than the preferred replica.");
  add_trouble(cluster.not_preferred_leader);
}

void write_move_metrics(Exposition& out, const ClusterTally& cluster) {
  out.gauge("regent_move_partitions", "The partitions of the cluster's running reassignments.");
  out.add(cluster.moves_queued, {{"state", "queued"}});
  out.add(cluster.moves_copying, {{"state", "copying"}});
  out.add(cluster.moves_done, {{"state", "done"}});
}

/// Every reason is exported even at zero, since increase() misses the first sample of a series.
void write_decision_metrics(Exposition& out, const DecisionCounters& decided,
                            std::optional<WallTime> last_possible_loss, Decisions source) {
  const auto by_reason = [&](const std::map<Reason, std::int64_t>& counts, bool of_seat) {
    for (std::string_view names = enum_names(Reason{}); !names.empty();) {
      const std::string name(take_name(names));
      const Reason reason = *enum_named<Reason>(name);
      if (counts.contains(reason) || may_elect_for(reason, of_seat, source)) {
        out.add(count_or_zero(counts, reason), {{"reason", name}});
      }
    }
  };
  const bool made = source == Decisions::made;
  out.counter("regent_leader_elections_total",
              made ? "Leaders that it elected as controller." : "Changes of leader that it saw.");
  by_reason(decided.leader_elections, false);
  out.counter("regent_controller_elections_total",
              made ? "Times that it became the controller." : "Changes of controller that it saw.");
  by_reason(decided.controller_elections, true);
  out.counter("regent_isr_changes_total", made
                                              ? "Changes to an ISR that it committed as controller."
                                              : "Changes to an ISR that it saw.");
  out.add(decided.isr_shrinks, {{"change", "shrink"}});
  out.add(decided.isr_expansions, {{"change", "expand"}});
  out.gauge("regent_last_possible_loss_timestamp_seconds",
            "When the last election that may have lost records was; 0 if it knows of none.")
      .add(last_possible_loss.value_or(WallTime{}).time_since_epoch());
}

}  // namespace regent
