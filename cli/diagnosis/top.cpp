#include <cstdio>

#include "admin/backend/polling.h"
#include "admin/snapshot/activity.h"
#include "admin/wording/wording.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/diagnosis/top_view.h"
#include "cli/framework/checks.h"
#include "cli/framework/units.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace top_flags {
constexpr ChoiceFlag<UsageOrder> sort{"--sort", "in|out|size|lag|idle|name",
                                      "What comes first (default in)"};
constexpr IntegerFlag limit{"--limit", "N", "Show so many; 0 is all (default 20, and all in JSON)"};
constexpr OptionalTextFlag watch{"--watch", "[DURATION]",
                                 "Measure again and again, this often (default 5s)"};
}  // namespace top_flags

constexpr std::int32_t default_top_rows = 20;
constexpr Duration default_watch_interval = 5s;

void note_what_top_lacks(Context& context, const Snapshot& snapshot) {
  context.note_if_stale(snapshot);
  if (!snapshot.unreachable.empty()) {
    context.warn("{} did not answer, so what is led there is unknown",
                 name_brokers(snapshot.unreachable));
  }
  if (snapshot.activity && !snapshot.activity->group_gaps.empty()) {
    context.warn("groups may be missing, so bytes out are unknown: {}",
                 snapshot.activity->group_gaps.front());
  }
}

Status show_top(Context& context, UsageKind kind, const SnapshotRequest& request) {
  REGENT_ASSIGN(snapshot, context.snapshot(request));
  REGENT_TRY(require_metadata(snapshot));
  if (request.topic) REGENT_TRY(require_topic(context, snapshot, *request.topic));
  if (kind == UsageKind::groups && context.offline() &&
      !(snapshot.activity && snapshot.activity->groups)) {
    return fail(ErrorCode::invalid_input,
                "the snapshot has no groups; save one with regent snapshot, without --quick");
  }
  const Arguments& args = context.args();
  const std::size_t limit = args[top_flags::limit].value_or(context.json() ? 0 : default_top_rows);
  const UsageReport report =
      usage_report(snapshot, {kind, args[top_flags::sort], limit, args.has(flags::topic)});
  if (context.json()) context.print_json(usage_report_json(report, snapshot));
  if (context.has(top_flags::watch) && !context.json()) {
    const auto screen = context.screen();
    if (screen && screen->redraws) context.write("\x1b[H\x1b[2J", true);
    context.print("{}", format_local_time(snapshot.taken_at.value_or(wall_clock_now())));
  }
  const std::string table = context.json() ? "" : usage_table(kind, report.rows, snapshot.taken_at);
  context.write(table);
  note_what_top_lacks(context, snapshot);
  if (context.json()) return {};
  std::vector<std::string> notes;
  if (report.rows.size() < report.total) {
    notes.push_back(fmt::format("The first {} of {} by {}; --limit 0 shows all.",
                                report.rows.size(), report.total, name_of(report.order)));
  }
  if (snapshot.activity) {
    notes.push_back(
        fmt::format("Rates are means over {}.", format_duration(snapshot.activity->window_ms)));
  }
  if (kind == UsageKind::brokers) notes.emplace_back("IN and OUT include replication.");
  if (table.find_first_of("?>") != std::string::npos)
    notes.emplace_back("? is unknown, and > partly so.");
  if (!notes.empty()) context.note("{}", join(notes, " "));
  return {};
}

template <UsageKind Kind>
Result<ExitCode> run_top(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.excludes(top_flags::watch, {flags::snapshot}));
  REGENT_ASSIGN(window, rate_window(context));
  const std::string every = args[top_flags::watch].value_or("");
  const Result<Duration> interval = every.empty() ? default_watch_interval : parse_duration(every);
  if (!interval) return usage_error("--watch: {}", interval.error().message);
  const SnapshotRequest request{.topic = args[flags::topic], .rates_over = window, .groups = true};
  Instant began = real_clock().now();
  REGENT_TRY(show_top(context, Kind, request));
  while (args.has(top_flags::watch) && std::ferror(stdout) == 0) {
    real_clock().sleep_until(began + std::clamp<Duration>(*interval, 1s, 24h));
    began = real_clock().now();
    const Status shown = show_top(context, Kind, request);
    if (!shown && !is_transient(shown.error().code)) return shown.error();
    if (!shown) context.warn(shown.error().message);
  }
  return ExitCode::ok;
}

template <UsageKind Kind>
Command top_subcommand(const std::string& summary, FlagSpec sort,
                       const std::vector<std::string>& examples) {
  Command command{.name = std::string(name_of(Kind)),
                  .summary = summary,
                  .common = {.cluster = true, .snapshot = true},
                  .flags = {sort, top_flags::limit, top_flags::watch, flags::window},
                  .examples = examples,
                  .run = run_top<Kind>};
  if (Kind != UsageKind::brokers)
    command.flags.push_back(flags::topic.with_help("Only this topic"));
  return command;
}

}  // namespace

Command top_command() {
  using enum UsageKind;
  using top_flags::sort;
  return {
      .name = "top",
      .summary = "Show what is big, hot, unused or lagging",
      .description =
          "Measures for a few seconds, with nothing installed on the brokers. Bytes out are what\n"
          "groups commit, so a reader that never commits is not seen.",
      .examples = {"regent top topics", "regent top groups --watch"},
      .subcommands = {
          top_subcommand<topics>(
              "Each topic's size, rates, last write and readers", sort,
              {"regent top topics --sort size", "regent top topics --sort idle"}),
          top_subcommand<brokers>("Each broker's replicas, disk and traffic",
                                  sort.with_help(sort.help, "in|out|size|replicas|leaders|name"),
                                  {"regent top brokers --window 1h"}),
          top_subcommand<partitions>("Each partition's size, rates, last write and readers", sort,
                                     {"regent top partitions --topic orders"}),
          top_subcommand<groups>("Each group's lag, in records and in time",
                                 sort.with_help("What comes first (default lag)", "lag|out|name"),
                                 {"regent top groups --limit 5 --watch 10s"})}};
}

}  // namespace regent
