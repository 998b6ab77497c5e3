#include "cli/reassign/reassign.h"

#include <unistd.h>

#include <algorithm>

#include "admin/operations/reassignment.h"
#include "cluster/base/bytes.h"

namespace regent {
namespace {

/// Shorter bars leave room for the other columns on a narrow terminal.
int summary_bar_width() {
  const std::optional<Screen> screen = screen_of(STDERR_FILENO);
  return screen && screen->width < 100 ? 6 : 12;
}

/// "####......". Any part above zero gets one mark, and only the whole fills the bar.
std::string draw_bar(std::int64_t part, std::int64_t whole, int width) {
  int filled = 0;
  if (part >= whole && whole > 0) {
    filled = width;
  } else if (part > 0 && whole > 0) {
    const double exact = static_cast<double>(part) / static_cast<double>(whole) * width;
    filled = std::max(1, static_cast<int>(exact));
  }
  return std::string(filled, '#') + std::string(width - filled, '.');
}

std::string broker_table(const PlanSummary& summary, bool bars_of_bytes) {
  const auto measure = [&](const BrokerLoad& load) {
    return bars_of_bytes ? load.bytes.value_or(0) : load.replicas;
  };
  const auto size = [](const BrokerLoad& load) {
    return load.bytes ? format_bytes(*load.bytes) : "unknown";
  };
  std::int64_t fullest = 0;
  for (const BrokerChange& broker : summary.brokers) {
    fullest = std::max({fullest, measure(broker.before), measure(broker.after)});
  }
  const bool racks = std::ranges::any_of(summary.brokers, [](auto& each) { return !!each.rack; });

  Rows rows{{"BROKER", "BEFORE", "AFTER", "REPLICAS", "LEADERS", "SIZE"}};
  if (racks) rows[0].insert(rows[0].begin() + 1, "RACK");
  for (const auto& [id, rack, before, after, bytes_in, bytes_out] : summary.brokers) {
    std::vector<std::string> row{
        fmt::format("{}", id),
        draw_bar(measure(before), fullest, summary_bar_width()),
        draw_bar(measure(after), fullest, summary_bar_width()),
        before_and_after(std::to_string(before.replicas), std::to_string(after.replicas)),
        before_and_after(std::to_string(before.leaders), std::to_string(after.leaders)),
        before_and_after(size(before), size(after))};
    if (racks) row.insert(row.begin() + 1, rack.value_or("-"));
    rows.push_back(std::move(row));
  }
  return format_table(rows, "  ") +
         fmt::format("  A full bar is {}.\n",
                     bars_of_bytes ? format_bytes(fullest) : counted(fullest, "replica"));
}

using ProgressClock = std::chrono::steady_clock;

/// With its text, it fits 80 columns: a line that wraps cannot be redrawn.
constexpr int progress_bar_width = 14;
/// A log gets a line for each tenth of the way, and at least this often.
constexpr Duration longest_log_silence = 10s;

int percent_done(const Progress& progress) {
  if (progress.state == MoveState::done) return 100;
  const bool by_bytes = progress.bytes_done && progress.bytes_total.value_or(0) > 0;
  const auto part = by_bytes ? *progress.bytes_done : progress.count(MoveState::done);
  const auto whole = by_bytes ? *progress.bytes_total : std::ssize(progress.partitions);
  const double share = static_cast<double>(part) / static_cast<double>(whole);
  return std::min(99, static_cast<int>(100 * share));
}

/// "45%, 1.2 GiB of 2.6 GiB, 7 moves to go, 1m20s left"
std::string progress_line(const Progress& progress) {
  std::vector<std::string> parts{fmt::format("{}%", percent_done(progress))};
  if (progress.bytes_done && progress.bytes_total.value_or(0) > 0) {
    parts.push_back(fmt::format("{} of {}", format_bytes(*progress.bytes_done),
                                format_bytes(*progress.bytes_total)));
  }
  const auto blocked = progress.count(MoveState::blocked);
  const auto to_go = blocked + progress.count(MoveState::running);
  if (to_go == 0) return join(parts, ", ");
  parts.push_back(counted(to_go, "move") + " to go");
  if (blocked > 0) {
    parts.push_back(fmt::format("{} blocked", blocked));
  } else if (progress.time_left_ms) {
    const auto left = std::chrono::ceil<std::chrono::seconds>(*progress.time_left_ms);
    parts.push_back(format_duration(std::max<Duration>(left, 1s)) + " left");
  } else {
    parts.emplace_back("time left unknown");
  }
  return join(parts, ", ");
}

std::string advice_for(const Context& context, const MoveObstacle& blockage,
                       std::optional<JobId> job) {
  const auto file = context.args()[reassign_flags::reassignment_json_file];
  const std::string moves = job ? fmt::format("--job {}", *job)
                            : file && file != "-"
                                ? "--reassignment-json-file " + shell_word(printable(*file))
                                : "--all";
  const auto command = [&](std::string_view words) {
    return std::string(
        trim(fmt::format("regent reassign {} {} {}", words, moves, context.connection_flags())));
  };
  switch (blockage.cause) {
    case MoveBlocker::throttle_too_low:
      return "Raise it: " + command(fmt::format("--execute --throttle {}MiB",
                                                2 * *blockage.write_rate / mebibyte + 1));
    case MoveBlocker::unsafe_to_start:
      return "It starts once that is mended. Or cancel: " + command("--cancel");
    case MoveBlocker::no_leader:
      return fmt::format("For the cause and the ways out: regent doctor {}",
                         context.connection_flags());
    default:
      return fmt::format("{}, execute another plan with --additional, or cancel: {}",
                         blockage.cause == MoveBlocker::target_down ? "Start it"
                         : blockage.cause == MoveBlocker::target_disk_full
                             ? "Free some space"
                             : "Mend the disk and restart it",
                         command("--cancel"));
  }
}

/// The moves that one cause blocks, so that a dead broker is reported once.
struct BlockedMoves {
  const MoveProgress* example = nullptr;
  std::vector<std::string> names;
};

std::map<ObstacleKey, BlockedMoves> group_blocked(const Progress& progress) {
  std::map<ObstacleKey, BlockedMoves> groups;
  for (const MoveProgress& move : progress.partitions) {
    if (!move.blocked_by) continue;
    BlockedMoves& group = groups[{move.job_id, move.blocked_by->cause, move.blocked_by->brokers}];
    group.example = &move;
    group.names.push_back(name_of_move(move));
  }
  return groups;
}

void show_blocked(Context& context, const BlockedMoves& group) {
  const MoveObstacle& blockage = *group.example->blocked_by;
  context.note("Blocked: {}: {}.\n  {}", join_some(group.names), blockage.message,
               advice_for(context, blockage, group.example->job_id));
}

}  // namespace

std::string before_and_after(const std::string& before, const std::string& after) {
  return before == after ? before : before + " -> " + after;
}

std::string describe_cost(const PlanSummary& summary) {
  if (summary.partitions_changed == 0) {
    return fmt::format("Nothing to move: no change to {}.",
                       counted(summary.partitions, "partition"));
  }
  std::string copies = counted(summary.copies, "copy", "copies");
  if (summary.copies > 0) {
    copies += fmt::format(" ({})", summary.bytes ? format_bytes(*summary.bytes) : "size unknown");
  }
  std::string text = fmt::format("Changes {} of {}: {}, {}, {}.", summary.partitions_changed,
                                 counted(summary.partitions, "partition"), copies,
                                 counted(summary.removals, "removal"),
                                 counted(summary.leader_changes, "new preferred leader"));
  if (summary.copies == 0 || summary.bytes.value_or(0) == 0) return text;
  if (!summary.duration_ms) return text + "\nWithout --throttle, copies run at full speed.";
  return text + fmt::format("\nTime at {} per broker: about {}, and longer under writes.",
                            format_rate(*summary.throttle), format_duration(*summary.duration_ms));
}

void show_plan_summary(Context& context, const PlanSummary& summary, bool bars_of_bytes) {
  context.note("\n{}\n\n{}", describe_cost(summary), broker_table(summary, bars_of_bytes));
}

void ProgressDisplay::update(const Progress& progress) {
  hidden_ = hidden_ && progress.state == MoveState::done;
  if (hidden_) return;
  std::set<ObstacleKey> blockages;
  for (const auto& [key, group] : group_blocked(progress)) {
    // --throttle auto raises a throttle that is too low, or has said why it pauses.
    const bool too_low = group.example->blocked_by->cause == MoveBlocker::throttle_too_low;
    if (too_low && auto_throttle_) continue;
    blockages.insert(key);
    if (reported_.contains(key)) continue;
    end_bar();
    show_blocked(context_, group);
  }
  const bool news = blockages != reported_;
  reported_ = std::move(blockages);

  const int percent = percent_done(progress);
  if (Context::stderr_is_terminal()) {
    context_.write_note(fmt::format("\r[{}] {}\x1b[K", draw_bar(percent, 100, progress_bar_width),
                                    progress_line(progress)));
    bar_drawn_ = true;
  } else if (news || percent / 10 != logged_tenth_ ||
             ProgressClock::now() - logged_at_ >= longest_log_silence) {
    context_.note("{} {}", format_local_time(wall_clock_now()), progress_line(progress));
    logged_tenth_ = percent / 10;
    logged_at_ = ProgressClock::now();
  }
}

void ProgressDisplay::end_bar() {
  if (std::exchange(bar_drawn_, false)) context_.write_note("\n");
}

void note_if_foreground(Context& context, const Backend& backend) {
  if (backend.can(Capability::jobs)) return;
  context.note(
      "Kafka has no jobs, so this command starts the moves in batches. If it is interrupted, run "
      "it again.");
}

void show_progress(Context& context, const Progress& progress) {
  if (progress.count(MoveState::running) + progress.count(MoveState::blocked) == 0) return;
  for (const JobRecord& job : progress.jobs) {
    const auto queued = std::ranges::count_if(progress.partitions, [&](const MoveProgress& move) {
      return move.queued && move.job_id == job.id;
    });
    context.note("Job {}, started {} by {}: {}, at most {} into a broker{}.", job.id,
                 format_local_time(job.started), printable(job.requested_by),
                 job.throttle ? "throttle " + format_rate(*job.throttle) : "no throttle",
                 counted(job.max_concurrent, "copy", "copies"),
                 queued > 0 ? fmt::format(" ({} queued)", queued) : "");
  }
  context.note("Progress: {}.", progress_line(progress));
  for (const auto& entry : group_blocked(progress)) show_blocked(context, entry.second);
}

Result<Progress> wait_showing_progress(Context& context, const std::vector<Assignment>& plan,
                                       bool log_dirs_follow) {
  REGENT_ASSIGN(backend, context.backend());
  ProgressDisplay display(context);
  if (log_dirs_follow) display.hide_if_idle();
  return wait_for_reassignment(*backend, plan, context.timeout(),
                               [&](const Progress& progress) { display.update(progress); });
}

}  // namespace regent
