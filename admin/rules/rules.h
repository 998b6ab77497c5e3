#pragma once

#include <memory>

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"
#include "cluster/config/settings.h"

namespace regent {

/// When a controller acts on unclean.leader.election.enable.
enum class AutomaticUnclean { at_once, within_minutes, never };

/// The plain facts in which kinds of cluster differ.
struct ClusterBehaviour {
  /// Whether an unclean election takes the longest log. Otherwise it takes the first replica up.
  bool elects_longest_log = true;
  /// Whether it elects the best log once all replicas that crashed while eligible are back.
  bool recovers_after_crashes = true;
  /// Whether any crash costs a replica its place in the ELR, even one that the machine outlived.
  bool every_crash_ends_eligibility = false;
  AutomaticUnclean automatic_unclean = AutomaticUnclean::at_once;
  /// Whether it keeps the address, rack and configs of a broker that is down, and when it stopped.
  bool remembers_down_brokers = true;
  /// Whether a replica that is damaged copies itself again unaided.
  bool mends_damaged_logs = true;
  /// Whether a replica keeps the records that an election takes from it, in a file.
  bool sets_lost_records_aside = true;
  /// Whether the most conservative of the brokers' retention settings applies to all of them.
  bool brokers_agree_on_cleanup = true;
  bool has_transactions = false;
  /// Whether compaction runs on threads that can be switched off, and that a change of their
  /// settings restarts.
  bool has_cleaner_threads = false;
  /// Whether a move's throttle is a rate on each broker for all listed replicas, and not a job's
  /// own.
  bool throttles_by_config = false;
};

/// The broker whose config decides unclean election for topics that do not set it.
struct UncleanDecider {
  const BrokerRecord* broker = nullptr;  ///< Null if no broker's settings count.
  bool file_is_known = true;             ///< False if the deciding file cannot be read.
};

/// What the cluster of one snapshot will do. Verdicts, plans, findings and dry runs ask this, and
/// never which kind of cluster it is. It does no I/O, and the snapshot must outlive it.
class Rules {
 public:
  virtual ~Rules() = default;

  virtual ClusterBehaviour behaviour() const = 0;
  /// Fails as `unsupported` for a server whose ISR may not mean what Kafka's does.
  virtual Status require_understood() const = 0;
  /// A caveat to show the user about which rules were applied, if there is one.
  virtual std::optional<std::string> caveat() const = 0;

  /// The min ISR in force in this state, where min.insync.replicas is `configured`.
  virtual std::int32_t min_isr_in_force(const PartitionState& state,
                                        std::int32_t configured) const = 0;
  /// Whether the broker is up with a copy that can follow and lead.
  virtual bool can_serve(const TopicPartition& name, BrokerId broker) const = 0;
  /// Whether a leaderless partition needs an unclean election even if every replica returns.
  virtual bool needs_unclean_election(const TopicPartition& name) const = 0;
  virtual UncleanDecider unclean_decider() const = 0;
  /// What losing these brokers would do, assuming no unclean election. See also foresee_loss().
  virtual Impact impact_of_losing(const BrokerList& lost) const = 0;
  /// Reasons, particular to this kind of cluster, why impact_of_losing() may be wrong.
  virtual std::vector<std::string> doubts_about_losing(const BrokerList& lost) const = 0;

  /// Whether the snapshot shows every move that is in progress.
  virtual bool knows_moves() const = 0;
  /// Whether a move that has waited in a job's queue may start now. Regent's always may.
  virtual Status check_queued_move(const Assignment&) const { return {}; }
  /// The replicas that must be in sync before the partition's move can end.
  virtual BrokerList awaited_by_move(const PartitionState& state) const = 0;
  /// The limit, in bytes a second, on what the partition's move copies into or out of `broker`.
  virtual std::optional<std::int64_t> move_throttle(const TopicPartition& name, BrokerId broker,
                                                    bool inbound) const = 0;
  /// The topic's partitions that would lose eligible replicas which they need, were its
  /// min.insync.replicas set to `configured`.
  virtual std::vector<TopicPartition> harmed_by_min_isr_change(const Topic& topic,
                                                               std::int32_t configured) const = 0;

  /// Whether a broker's key can be overridden while it runs.
  virtual bool is_dynamic(std::string_view key) const = 0;

  /// The answer that the request would get, or the refusal. Every guard is applied here.
  virtual Result<AdminReply> answer(const AdminRequest& request) const = 0;

  /// Calls answer() and returns the request's own reply type.
  template <class Request>
  Result<typename Request::Reply> foresee(const Request& request) const {
    REGENT_ASSIGN(reply, answer(request));
    return std::get<typename Request::Reply>(std::move(reply));
  }
};

/// Never null. It is cheap to make.
std::unique_ptr<Rules> rules_of(const Snapshot& snapshot);

/// The failed log directories of a broker that is still running.
const std::vector<std::string>& failed_log_dirs_of(const Snapshot& snapshot, BrokerId broker);
bool is_cordoned(const Snapshot& snapshot, BrokerId broker);
/// Why a broker that is up should be given no new replicas, as in "is cordoned".
std::optional<std::string> closed_to_new_replicas(const Snapshot& snapshot, BrokerId broker);

/// The rules of Regent's controller, which for the most part are that controller's own code.
std::unique_ptr<Rules> regent_rules(const Snapshot& snapshot);

}  // namespace regent
