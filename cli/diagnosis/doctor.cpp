#include <algorithm>
#include <array>

#include "admin/diagnose/diagnose.h"
#include "admin/operations/remedies.h"
#include "admin/rules/rules.h"
#include "admin/snapshot_json/document.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace doctor_flags {
constexpr Toggle fix{"--fix", "Apply the remedies that cannot lose data"};
constexpr ChoiceFlag<Severity> fail_on{"--fail-on", "critical|warning",
                                       "The least severity that exits 4 (default warning)"};
constexpr RepeatedFlag ignore{"--ignore", "CODE", "Leave out the findings with this code"};
constexpr Toggle quiet{"--quiet", "Print no text; answer with the exit code"};
}  // namespace doctor_flags

/// All that one run of `doctor` has to say.
struct DoctorReport {
  Snapshot snapshot;
  std::vector<Finding> findings;
  std::int64_t ignored = 0;
  std::optional<std::vector<Remedy>> remedies;  ///< With --fix.
};

/// Keeps one finding on one screen. The JSON leaves nothing out.
constexpr std::size_t most_evidence_shown = 10;
constexpr std::size_t most_options_shown = 6;
constexpr std::size_t longest_command_shown = 2000;

std::int64_t count_of(Severity severity, const std::vector<Finding>& findings) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

bool is_healthy(const std::vector<Finding>& findings) {
  return count_of(Severity::note, findings) == std::ssize(findings);
}

std::string since_line(WallTime since, const std::optional<WallTime>& now) {
  std::string line = "  Since " + format_local_time(since);
  if (now && *now >= since) {
    const Duration age =
        std::max<Duration>(std::chrono::floor<std::chrono::seconds>(*now - since), 1s);
    line += fmt::format(" ({} ago)", format_duration(age));
  }
  return line + ".\n";
}

std::string option_lines(const std::vector<WayOut>& options) {
  std::string text;
  std::size_t shown = 0;
  bool lossy_shown = false;
  for (const WayOut& way : options) {
    // The first option that loses data is always shown, however many come before it.
    if (shown >= most_options_shown && (way.lossless || lossy_shown)) continue;
    lossy_shown = lossy_shown || !way.lossless;
    text += fmt::format("  {}. {}: {}{}\n", ++shown, printable(way.description),
                        printable(way.cost), is_automatic(way) ? " (--fix does this)" : "");
    if (!way.command) continue;
    text += way.command->size() > longest_command_shown
                ? "       (the command names each partition; --output json has it)\n"
                : fmt::format("       {}\n", printable(*way.command));
  }
  if (shown < options.size()) {
    text += fmt::format("  ({} more in --output json)\n", options.size() - shown);
  }
  return text;
}

std::string finding_text(const Finding& finding, const std::optional<WallTime>& now) {
  constexpr std::array labels{"CRITICAL", "WARNING", "NOTE"};
  std::string text =
      fmt::format("{}  {}  [{}]\n", labels.at(static_cast<std::size_t>(finding.severity)),
                  printable(finding.summary), name_of(finding.code));
  if (finding.since) text += since_line(*finding.since, now);
  if (finding.partitions.size() > 1) {
    text += fmt::format("  Partitions: {}.\n", printable(list_partitions(finding.partitions)));
  }
  const std::size_t shown = std::min(finding.evidence.size(), most_evidence_shown);
  for (std::size_t at = 0; at < shown; ++at) {
    text += fmt::format("  {}\n", printable(finding.evidence[at]));
  }
  if (shown < finding.evidence.size()) {
    text += fmt::format("  ({} more in --output json)\n", finding.evidence.size() - shown);
  }
  return text + option_lines(finding.options) + "\n";
}

std::string remedy_lines(const std::vector<Remedy>& remedies) {
  if (remedies.empty()) return "Nothing that --fix can mend.\n\n";
  std::string text;
  for (const Remedy& remedy : remedies) {
    text += fmt::format("{}  {}{}\n",
                        remedy.applied ? "FIXED"
                        : remedy.error ? "NOT FIXED"
                                       : "WOULD FIX",
                        printable(remedy.description),
                        remedy.error ? ": " + printable(remedy.error->message) : "");
  }
  return text + "\n";
}

std::string verdict_line(const DoctorReport& report) {
  const auto& findings = report.findings;
  std::vector<std::string> parts;
  if (is_healthy(findings)) parts.emplace_back("All clear");
  if (const auto n = count_of(Severity::critical, findings))
    parts.push_back(fmt::format("{} critical", n));
  if (const auto n = count_of(Severity::warning, findings)) parts.push_back(counted(n, "warning"));
  if (const auto n = count_of(Severity::note, findings)) parts.push_back(counted(n, "note"));
  if (report.ignored > 0) parts.push_back(fmt::format("{} ignored", report.ignored));
  return join(parts, ", ") + ".\n";
}

std::string doctor_text(const DoctorReport& report) {
  std::string text = report.remedies ? remedy_lines(*report.remedies) : "";
  for (const Finding& finding : report.findings) {
    text += finding_text(finding, report.snapshot.taken_at);
  }
  Rows rows;
  for (const ChecklistItem& item : checklist(report.snapshot, format_local_time)) {
    rows.push_back({item.subject, item.state});
  }
  return text + verdict_line(report) + format_table(rows, "  ");
}

/// The document of schemas/doctor.schema.json.
Json doctor_json(const DoctorReport& report) {
  const Snapshot& snapshot = report.snapshot;
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    Json entry = as_json(finding);
    for (std::size_t at = 0; at < finding.options.size(); ++at) {
      entry["options"][at]["automatic"] = is_automatic(finding.options[at]);
    }
    findings.push_back(std::move(entry));
  }
  Json document = Json::object();
  document["healthy"] = is_healthy(report.findings);
  document["cluster_id"] = snapshot.metadata.cluster.id;
  document["taken_at"] = as_json(snapshot.taken_at);
  document["answered_by"] = as_json(snapshot.answered_by);
  document["controller"] = raw(snapshot.controller.value_or(no_broker_id));
  document["stale"] = snapshot.stale;
  document["unreachable"] = as_json(snapshot.unreachable);
  document["findings"] = std::move(findings);
  document["ignored"] = report.ignored;
  document["checklist"] = as_json(checklist(snapshot, format_local_time));
  if (report.remedies) document["remedies"] = as_json(*report.remedies);
  return document;
}

/// It lets doctor answer within 3 s even when every broker is frozen.
constexpr Duration doctor_connect_limit = 2500ms;

Result<std::set<FindingCode>> ignored_codes(const Arguments& args) {
  std::set<FindingCode> codes;
  for (const std::string& list : args[doctor_flags::ignore]) {
    for (const std::string_view word : split(list, ',')) {
      if (const auto code = enum_named<FindingCode>(lower_case(trim(word)))) {
        codes.insert(*code);
        continue;
      }
      return usage_error("--ignore: '{}' is not a finding code. They are: {}", printable(word),
                         enum_names(FindingCode{}));
    }
  }
  return codes;
}

Result<DoctorReport> examine_cluster(Context& context, const std::set<FindingCode>& ignored) {
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context, true));
  REGENT_TRY(rules_of(snapshot)->require_understood());
  DoctorReport report{std::move(snapshot)};
  report.findings = diagnose(report.snapshot, {context.connection_flags(),
                                               context.args()[flags::topic], format_local_time});
  report.ignored = static_cast<std::int64_t>(std::erase_if(
      report.findings, [&](const Finding& finding) { return ignored.contains(finding.code); }));
  return report;
}

/// Applies the remedies, and reports on the cluster as it is afterwards.
Result<DoctorReport> fix_cluster(Context& context, const std::set<FindingCode>& ignored,
                                 DoctorReport before) {
  if (context.dry_run()) {
    before.remedies = apply_remedies(nullptr, before.findings);
    return before;
  }
  REGENT_ASSIGN(backend, context.backend());
  if (before.snapshot.stale) {
    context.warn("--fix can change nothing without a working controller");
    return before;
  }
  before.remedies = apply_remedies(backend, before.findings);
  if (before.remedies->empty()) return before;
  REGENT_ASSIGN(after, examine_cluster(context, ignored));
  after.remedies = std::move(before.remedies);
  return std::move(after);
}

Result<ExitCode> run_doctor(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(ignored, ignored_codes(args));
  context.limit_connecting_to(doctor_connect_limit);
  REGENT_ASSIGN(report, examine_cluster(context, ignored));
  if (args.has(doctor_flags::fix)) {
    REGENT_ASSIGN(fixed, fix_cluster(context, ignored, std::move(report)));
    report = std::move(fixed);
  }
  if (context.json()) {
    context.print_json(doctor_json(report));
  } else if (!args.has(doctor_flags::quiet)) {
    context.write(doctor_text(report));
  }
  const Severity threshold = args[doctor_flags::fail_on].value_or(Severity::warning);
  const bool fails = std::ranges::any_of(
      report.findings, [&](const Finding& finding) { return finding.severity <= threshold; });
  return fails ? ExitCode::problem : ExitCode::ok;
}

}  // namespace

Command doctor_command() {
  using namespace doctor_flags;
  return {
      .name = "doctor",
      .summary = "Say what is wrong with the cluster, why, and the ways out",
      .description =
          "Checks brokers, controller, metadata store, partitions, disks, moves and configs, and\n"
          "reports causes, worst first. Exits 0 when all is clear, and 4 on a warning or worse.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {flags::topic.with_help("Look at this topic's partitions only"), fix, fail_on,
                ignore, quiet},
      .examples = {"regent doctor", "regent doctor --topic orders --output json",
                   "regent doctor --fix --dry-run", "regent doctor --snapshot prod.json"},
      .run = run_doctor};
}

}  // namespace regent
