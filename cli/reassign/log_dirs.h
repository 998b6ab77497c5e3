#pragma once

// What `regent reassign` does and shows about the log directories of a plan.

#include "admin/input/input_files.h"
#include "admin/operations/log_dir_reassignment.h"
#include "cli/reassign/reassign.h"

namespace regent {

using LogDirMoves = std::vector<LogDirMove>;

/// --balance disks needs neither a broker list nor one of `topic_flags`.
Status check_disk_plan_flags(const Arguments& args, const FlagList& topic_flags);
/// --generate --balance disks, for the topics, band and limit in `goal`.
Result<ExitCode> generate_disk_plan(Context& context, const ReassignDialect& dialect,
                                    Snapshot snapshot, const Goal& goal);

/// The file's directories, as their brokers spell them.
LogDirPlan log_dirs_in(const PlanFile& file, const Metadata& metadata);

/// Checks the plan's directories. A stand-in turns moves round without --additional, as Kafka does.
Result<LogDirRequest> log_dir_request_for(Context& context, const NamedPlan& plan);

/// On stderr: what the moves between directories copy, and for how long.
void show_log_dir_cost(Context& context, const LogDirSummary& summary);
/// Kafka's "Successfully started moving log directory" lines.
void print_log_dir_orders(Context& context, const LogDirPlan& orders);
/// On stderr: how to follow and to undo a plan with directories, of which no job knows.
void explain_log_dir_moves(Context& context);

/// How far the plan's directories have come, now.
Result<LogDirMoves> present_log_dir_moves(Context& context, const NamedPlan& plan,
                                          const Progress& partitions);
/// Waits for them, showing progress, for what is left of --timeout since `began`. With `started`
/// this command has started them, and sees them through to taking their throttle off.
Result<LogDirMoves> wait_showing_log_dir_moves(Context& context, const NamedPlan& plan,
                                               const Progress& partitions, Instant began,
                                               bool started);

/// For --list: a line for each replica that is moving between directories.
void print_listed_log_dir_moves(Context& context, const LogDirMoves& moves);
/// Kafka's line about each replica for --verify, or its empty line if there is none.
void print_log_dir_verdicts(Context& context, const LogDirMoves& moves);
/// On stderr: bytes done, and the replicas that are elsewhere or whose brokers are silent.
void show_log_dir_moves(Context& context, const LogDirMoves& moves);
/// Says so, and gives true, if --cancel could not stop one of the plan's replicas.
bool note_log_dirs_not_cancelled(Context& context, const NamedPlan& plan);
/// Adds `log_dirs` to a document of the partitions' progress, and counts them in its `state`.
void add_log_dir_moves(Json& document, const Progress& partitions, const LogDirMoves& moves);
/// finish_wait() for both parts of a plan.
ExitCode finish_wait(Context& context, const Progress& partitions, const LogDirMoves& moves);

}  // namespace regent
