#pragma once

// What every family of checks works with. Not for use outside this folder.

#include <map>
#include <set>

#include "admin/diagnose/diagnose.h"
#include "admin/diagnose/topic_remedies.h"
#include "admin/rules/rules.h"

namespace regent {

/// What follows from having no controller, no store or no quorum.
inline constexpr std::string_view nothing_is_decided =
    "Leaders keep serving, but no failed leader is replaced, no ISR changes and no admin request "
    "succeeds.";

/// A broker that has taken the place of one that is down.
struct Successor {
  BrokerId broker{};
  bool certain = false;  ///< It has the old one's address or log directories.
};

/// "broker 1 is back under a new id, 4"
std::string successor_claim(BrokerId id, const Successor& successor);

/// The under-replicated partitions that have a leader, counted by severity.
struct Shortfall {
  std::vector<TopicPartition> partitions;
  std::int64_t under_min_isr = 0;
  std::int64_t at_min_isr = 0;

  /// Passes over a partition that is leaderless or fully replicated.
  void add(const TopicPartition& name, const PartitionState& state);
  /// "12 partitions are under-replicated, 3 of them under min ISR (...)". Must not be empty.
  std::string in_words() const;
  /// Gives the finding these partitions, and ends its summary with them.
  void describe_in(Finding& finding) const;
};

class Examination {
 public:
  /// `examined` and `options` must outlive the examination.
  Examination(const Snapshot& examined, const DiagnoseOptions& options);

  const Snapshot& snapshot;
  const Metadata& metadata;
  const std::unique_ptr<const Rules> rules;
  const ClusterBehaviour behaviour;
  const CommandWriter commands;
  const TopicRemedies remedies{snapshot, *rules, commands};

  std::vector<Finding> findings;
  std::set<CheckNotMade> not_checked;
  /// Whether a controller is at work and can store what it decides.
  bool supervised = true;
  /// Leaderless partitions for which a working controller would elect a leader.
  std::vector<TopicPartition> awaiting_election;
  /// For each absent broker that a finding already covers, that finding's index in `findings`.
  std::map<BrokerId, std::size_t> explained;

  /// Whether the user has silenced this code for the topic or group. Ask only once the trouble is
  /// established, since each yes is counted as ignored.
  bool ignores(FindingCode code, std::string_view name);
  bool ignores_all(FindingCode code) const { return options_.ignored.codes.contains(code); }
  std::int64_t topics_ignored() const { return std::ssize(silenced_); }
  /// Lists a check as not made, or not everywhere. `reason` is a clause.
  void skip(FindingCode code, std::string reason) { not_checked.insert({code, std::move(reason)}); }
  /// The same, for a check whose rates, groups or signals were not read into the snapshot.
  void skip_unmeasured(FindingCode code) { skip(code, options_.why_unmeasured); }

  /// The one topic that the snapshot was narrowed to, if it was.
  const std::optional<std::string>& only_topic() const { return options_.topic; }
  /// A broker that the metadata does not list counts as down.
  const BrokerRecord& broker(BrokerId id) const;
  bool answers(BrokerId id) const { return metadata.is_up(id) && !silent_.contains(id); }
  /// Whether a broker counts as down only because pasted text shows it in no ISR.
  bool is_presumed_down(BrokerId id) const {
    return snapshot.described && contains(snapshot.described->presumed_down, id);
  }
  std::optional<Successor> successor_of(BrokerId id) const;
  bool can(Capability capability) const { return snapshot.can(capability); }
  /// Whether `time` is known and no more than `span` before the snapshot.
  bool within(Duration span, WallTime time) const;

  const TimeWriter& write_time() const { return options_.write_time; }
  /// " at 09:14:02", or nothing when the time is unknown.
  std::string at(WallTime time) const;
  /// "At 09:14:02 broker 1 was shut down cleanly."
  std::string stop_story(BrokerId id) const;
  /// The evidence that `successor` has replaced broker `id`, as a sentence.
  std::string successor_story(BrokerId id, const Successor& successor) const;

  /// The option of restarting a broker under its own id. Only a local cluster gets a command.
  WayOut restart(BrokerId id, std::string cost) const;
  /// Adds the option of reading the broker's log, if it answers and the cluster serves logs.
  void offer_log(Finding& finding, BrokerId id) const;
  /// "--broker-list 1,2,3" of the brokers that may hold replicas, cordoned ones included.
  std::string target_list() const;
  const BrokerList& targets() const { return targets_; }

 private:
  void find_successors();

  const DiagnoseOptions& options_;
  std::set<std::pair<FindingCode, std::string>> silenced_;
  std::set<BrokerId> silent_;
  BrokerList targets_;
  std::map<BrokerId, Successor> successors_;
};

/// An estimate, rounded to one unit or two: "33m", "5h", "2d4h".
std::string roughly(Duration span);

/// None for the Unix epoch, which is how a time missing from a snapshot reads.
std::optional<WallTime> if_known(WallTime time);
/// Lowers `since` to `time`, if that is known and earlier.
void keep_earliest(std::optional<WallTime>& since, WallTime time);

// The families of checks, in the order they run: each leaves alone what an earlier one explained.
void check_offline_partitions(Examination& exam);
void check_control(Examination& exam);
void check_brokers(Examination& exam);
void check_disks(Examination& exam);
void check_disk_growth(Examination& exam);
void check_consumers(Examination& exam);
void check_replication(Examination& exam);
void check_moves(Examination& exam);
void check_transactions(Examination& exam);
void check_redundancy(Examination& exam);
void check_cleanup(Examination& exam);
void check_machines(Examination& exam);
void check_placement(Examination& exam);
void check_load(Examination& exam);
void check_configs(Examination& exam);
void check_config_drift(Examination& exam);

/// The `elect` flags that select exactly `names`. `concerned` is the number of partitions that
/// --all-topic-partitions would act on.
std::string election_selection(const Examination& exam, const std::vector<TopicPartition>& names,
                               std::size_t concerned);

/// Adds the options that recover leaderless partitions but may lose records: an unclean election
/// where a replica is up, and a reset to an empty log where none is.
void offer_lossy_recovery(const Examination& exam, Finding& finding);

/// The finding for a cluster whose controller does not answer.
Finding missing_kafka_controller(const Examination& exam);
/// Reports KRaft controllers that have stopped following the active one.
void check_kraft_quorum(Examination& exam);
/// Reports failed log directories on brokers that are still running.
void check_failed_log_dirs(Examination& exam);
/// Adds what an unclean election would choose, since Kafka does not look at the logs.
void explain_kafka_winner(const Examination& exam, const std::vector<TopicPartition>& names,
                          Finding& finding);

/// The finding for a quorum that has lost its majority. It names the voters that must return.
Finding lost_quorum(const Examination& exam, const StoreHealth& store);
/// Reports a quorum that has a majority but is missing voters.
void check_quorum(Examination& exam);

/// Lines that describe the loss, or "" if none. `own` means Regent's quorum rather than KRaft's.
std::string describe_quorum_loss(const std::optional<QuorumLoss>& loss, bool own);

}  // namespace regent
