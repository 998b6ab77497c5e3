#include "admin/diagnose/offset_expiry_checks.h"

#include "admin/measure/read_rates.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Expiry is warned of when it is this near, or within a quarter of the retention if that is more.
constexpr Duration expiry_horizon = 6h;

/// How long a group without members has been idle, had it been keeping up until it stopped.
std::optional<Duration> estimated_idle_time(const Examination& exam, const GroupActivity& group) {
  std::optional<Duration> idle;
  Duration most = Duration::max();
  for (const GroupProgress& progress : group.offsets) {
    if (progress.advancing == true) return std::nullopt;
    if (progress.lag > most_marker_lag) idle = std::max(idle, progress.lag_ms);
    // Where it has read everything, it was active after the last write.
    const auto log = exam.snapshot.observed.find(progress.name());
    if (progress.lag == 0 && log != exam.snapshot.observed.end() && log->second.last_write) {
      most = std::min(most, *exam.snapshot.taken_at - *log->second.last_write);
    }
  }
  return idle ? std::min(*idle, most) : idle;
}

WayOut renewing_offsets(const Examination& exam, const GroupActivity& group) {
  const auto groups = [&](std::string_view action, std::string_view rest) {
    return exam.commands.regent(
        fmt::format("groups {} {} {}", action, flag("--group", group.name), rest));
  };
  WayOut way{.description = "Commit the same offsets again",
             .cost = "loses nothing",
             .command = groups("--reset-offsets", "--all-topics --to-current --execute")};
  if (group.type != "classic") return way;
  // A classic group's offsets age from when its last member left, whatever is committed later.
  way.description = "Save its offsets, and make the group anew from them";
  way.cost = "loses nothing, and leaves a file of the offsets in $TMPDIR";
  way.command = fmt::format("saved=$(mktemp) && {} > \"$saved\" && {} && {}",
                            groups("--reset-offsets", "--all-topics --to-current --export"),
                            groups("--delete", "--yes"),
                            groups("--reset-offsets", "--from-file \"$saved\" --execute"));
  return way;
}

}  // namespace

void check_offset_expiry(Examination& exam, const GroupActivity& group, Duration retention) {
  if (group.members != 0 || group.type == "share" || group.offsets.empty()) return;
  const std::optional<Duration> idle = group.idle_since
                                           ? *exam.snapshot.taken_at - *group.idle_since
                                           : estimated_idle_time(exam, group);
  // An estimate beyond the retention is wrong, or the offsets would be gone.
  if (!idle || (!group.idle_since && *idle > retention)) return;
  const Duration left = std::max(retention - *idle, 0ms);
  if (left > std::max(retention / 4, std::min(retention / 2, expiry_horizon))) return;
  Finding finding{.code = FindingCode::offsets_expiring, .bites_in_ms = left, .group = group.name};
  std::int64_t unread = 0;
  for (const GroupProgress& progress : group.offsets) {
    if (exam.ignores(finding.code, progress.topic)) continue;
    finding.partitions.push_back(progress.name());
    const auto log = exam.snapshot.observed.find(progress.name());
    const bool is_overtaken =
        log != exam.snapshot.observed.end() && log->second.start_offset > progress.committed;
    if (progress.lag > most_marker_lag && !is_overtaken) unread += *progress.lag;
  }
  if (finding.partitions.empty() || exam.ignores(finding.code, group.name)) return;
  // Offsets that mark no unread record are seldom missed.
  if (unread == 0) finding.severity = Severity::note;
  finding.summary = fmt::format("Group {} will have its offsets deleted {}", group.name,
                                left > 0ms ? "in about " + roughly(left) : "at any moment");
  finding.evidence = {
      fmt::format("It has no members, and {} idle for {}; offsets.retention.minutes is {}.",
                  group.idle_since ? "has been" : "by its lag may have been", roughly(*idle),
                  format_duration(retention)),
      fmt::format("Its consumers would then {}start over, as their auto.offset.reset says.",
                  unread > 0 ? fmt::format("skip {} or ", counted(unread, "unread record")) : "")};
  finding.options = {
      renewing_offsets(exam, group),
      {.description = "Start one of its consumers", .cost = "loses nothing"},
      {.description = "If it is no longer used, delete it",
       .cost = "it forgets its place",
       .command = exam.commands.regent("groups --delete " + flag("--group", group.name)),
       .lossless = false,
       .records_lost = unread}};
  exam.findings.push_back(std::move(finding));
}

}  // namespace regent
