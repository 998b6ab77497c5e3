#pragma once

#include <set>

#include "admin/plan/log_dir_moves.h"
#include "admin/plan/plan.h"
#include "admin/plan/progress.h"
#include "admin/plan/summary.h"
#include "cli/framework/context.h"

namespace regent {

namespace reassign_flags {
constexpr Toggle generate{"--generate", "Propose a plan, and show what it costs"};
constexpr Toggle execute{"--execute",
                         "Run a plan as a job; run again, reattach and set new limits"};
constexpr Toggle verify{"--verify", "Show how far a plan has come"};
constexpr Toggle list{"--list", "Show every move in progress"};
constexpr Toggle cancel{"--cancel", "Give unfinished moves their original replicas back"};
constexpr PositiveFlag rollback{"--rollback", "JOB", "Run the plan that undoes a job"};
constexpr TextFlag topics_to_move_json_file{"--topics-to-move-json-file", "FILE",
                                            "The topics to plan for; - reads stdin"};
constexpr RepeatedFlag topic{"--topic", "TOPIC", "A topic to plan for"};
constexpr Toggle all_topics{"--all-topics", "Plan for every topic, internal ones too"};
constexpr BrokersFlag broker_list{"--broker-list", "IDS",
                                  "The brokers that are to hold the replicas"};
constexpr ChoiceFlag<Balance> balance{
    "--balance", "replicas|load|bytes|leaders|disks|none",
    "What to even out (default: replicas, or none with --replication-factor)"};
constexpr RepeatedFlag empty_log_dir{
    "--empty-log-dir", "PATH", "With --balance disks: move every replica out of this directory"};
constexpr PositiveFlag replication_factor{"--replication-factor", "N",
                                          "Give every partition this many replicas"};
constexpr Toggle allow_decrease{"--allow-decrease", "Let --replication-factor drop copies"};
constexpr Toggle disable_rack_aware{"--disable-rack-aware", "Ignore racks"};
constexpr TextFlag save_plan{"--save-plan", "FILE", "Write the proposed plan there"};
constexpr TextFlag reassignment_json_file{"--reassignment-json-file", "FILE",
                                          "The plan; - reads stdin"};
constexpr PositiveFlag job{"--job", "JOB", "A job's plan, in place of a file"};
constexpr Toggle all{"--all", "Cancel every move"};
constexpr PositiveFlag max_concurrent{"--max-concurrent", "N",
                                      "The most copies into a broker at a time (default: 5)"};
constexpr Toggle additional{"--additional", "Run beside other jobs, or retarget their moves"};
constexpr TextFlag save_rollback{"--save-rollback", "FILE",
                                 "Write the rollback plan there before anything moves"};
constexpr Toggle disallow_replication_factor_change{"--disallow-replication-factor-change",
                                                    "Refuse a plan that changes a factor"};
constexpr Toggle preserve_throttles{"--preserve-throttles",
                                    "Let --verify and --cancel leave the throttles that are set"};
constexpr RateFlag replica_alter_log_dirs_throttle{
    "--replica-alter-log-dirs-throttle", "RATE",
    "Copy at most this fast between a broker's log directories; -1 lifts it"};
}  // namespace reassign_flags

/// The plan that --reassignment-json-file, --job or --rollback names, and the cluster beside it.
struct NamedPlan {
  std::vector<Assignment> partitions;  ///< By topic and partition.
  std::optional<JobRecord> job;        ///< The one that --job or --rollback names.
  Snapshot snapshot;
  /// The file's directories. For --job, those to which its replicas are moving now.
  LogDirPlan log_dirs;
};

inline ExitCode exit_code_for(MoveState state) {
  if (state == MoveState::done) return ExitCode::ok;
  return state == MoveState::mismatch ? ExitCode::problem : ExitCode::unfinished;
}

/// Where `regent reassign` and kafka-reassign-partitions.sh differ. The defaults are Regent's.
struct ReassignDialect {
  virtual ~ReassignDialect() = default;
  virtual Result<Plan> make_plan(Context&, const Snapshot& snapshot, const Goal& goal) const {
    return plan(snapshot, goal);
  }
  /// Ends an --execute that the cluster has refused.
  virtual Result<ExitCode> refuse_start(Context&, const Error& error) const { return error; }
  /// Prints the limits under which the moves have started.
  virtual void print_throttles(Context& context, const StartReassignment& request,
                               bool has_jobs) const;
  /// Prints the throttles that --verify or --cancel has just taken off an Apache Kafka cluster.
  virtual void print_released(Context& context, const ReleasedThrottles& released) const;
  /// Called when --verify finds that nothing is moving any more.
  virtual void print_verified(Context&, const NamedPlan&) const {}
  /// Called after the moves that --cancel has cancelled have been listed.
  virtual void print_cancelled(Context&, const NamedPlan&) const {}
  /// Prints the moves between directories that --cancel has stopped, and where the replicas stay.
  virtual void print_cancelled_log_dirs(Context& context, const LogDirPlan& staying) const;
  /// Whether --list shows moves between directories on stdout. Kafka's does not.
  virtual bool lists_log_dir_moves() const { return true; }
  /// The exit code of --verify and --list when they do not wait.
  virtual ExitCode exit_code(MoveState state) const { return exit_code_for(state); }
};

Command reassign_command();
Command decommission_command();
Command rebalance_command();
Result<ExitCode> run_reassign(Context& context, const ReassignDialect& dialect);

// The actions. Their flags have been checked against each other.
Result<ExitCode> generate_reassignment(Context& context, const ReassignDialect& dialect);
Result<ExitCode> execute_reassignment(Context& context, const ReassignDialect& dialect);
/// --execute for a plan that has been loaded or made. `planning_warnings` join its own.
Result<ExitCode> execute_plan(Context& context, const ReassignDialect& dialect,
                              const NamedPlan& plan,
                              const std::vector<std::string>& planning_warnings = {});
Result<ExitCode> verify_reassignment(Context& context, const ReassignDialect& dialect);
Result<ExitCode> list_reassignments(Context& context, const ReassignDialect& dialect);
Result<ExitCode> cancel_reassignment(Context& context, const ReassignDialect& dialect);

Result<Snapshot> snapshot_with_sizes(Context& context, std::optional<JobId> job = {},
                                     std::optional<Duration> rates_over = {});

/// Reads a file before it asks the cluster anything.
Result<NamedPlan> load_named_plan(Context& context);

std::string name_of_move(const MoveProgress& move);
/// "t-0,t-1"
std::string partition_names(const std::vector<TopicPartition>& partitions);
/// On a terminal, a list of partitions ends after this many.
inline constexpr std::size_t most_partitions_listed = 10;
/// The same for stdout, where a terminal gets only the first few.
std::string partition_names(const Context& context, const std::vector<TopicPartition>& partitions);
std::vector<TopicPartition> partitions_of(const std::vector<Assignment>& plan);
/// As in Kafka's "reassignment(s)".
inline std::string_view plural_s(std::size_t count) { return count == 1 ? "" : "s"; }

/// Prints `rest`, which must not be empty, with `current` and `proposed` as its first keys.
void print_plans_json(Context& context, const std::vector<Assignment>& current,
                      const std::vector<Assignment>& proposed, const Json& rest,
                      const LogDirPlan& current_log_dirs = {},
                      const LogDirPlan& proposed_log_dirs = {});

/// Prints Kafka's line about clearing throttles. `level` is "broker" or "topic".
void print_clearing_line(Context& context, std::string_view level, std::size_t count,
                         std::string_view names);

/// Says on stderr how a wait ended, and gives the exit code.
ExitCode finish_wait(Context& context, const Progress& progress);

// Plans and their progress as people see them. All of it goes to stderr.

/// "3 -> 4", or "3" if they are the same.
std::string before_and_after(const std::string& before, const std::string& after);
/// The changes, copies and bytes, and the time at the throttle.
std::string describe_cost(const PlanSummary& summary);

/// Copies, bytes, the time at the throttle, and a before-and-after bar for each broker. The bars
/// are of replicas, or else of bytes.
void show_plan_summary(Context& context, const PlanSummary& summary, bool bars_of_bytes = false);

/// Bytes done, time left, the jobs' limits, and what blocks any move with the ways out.
void show_progress(Context& context, const Progress& progress);

using ObstacleKey = std::tuple<std::optional<JobId>, MoveBlocker, BrokerList>;

/// A bar on a terminal, and plain lines in a log. Each blockage is reported once.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Context& context, bool auto_throttle = false)
      : context_(context), auto_throttle_(auto_throttle) {}
  ~ProgressDisplay() { end_bar(); }

  void update(const Progress& progress);
  /// Draws nothing unless a move is under way, so that no 100% comes before a plan's next stage.
  void hide_if_idle() { hidden_ = true; }
  /// Ends the bar's line. Call it before printing anything else.
  void end_bar();

 private:
  Context& context_;
  bool auto_throttle_;
  std::set<ObstacleKey> reported_;
  bool hidden_ = false;
  bool bar_drawn_ = false;
  int logged_tenth_ = -1;
  Instant logged_at_;
};

/// Says that the moves depend on this command, where the cluster has no jobs.
void note_if_foreground(Context& context, const Backend& backend);

/// wait_for_reassignment() up to --timeout, with a ProgressDisplay.
Result<Progress> wait_showing_progress(Context& context, const std::vector<Assignment>& plan,
                                       bool log_dirs_follow = false);

}  // namespace regent
