#include <algorithm>

#include "admin/operations/checkup.h"
#include "admin/operations/remedies.h"
#include "admin/rules/rules.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/diagnosis/doctor_report.h"
#include "cli/diagnosis/ignore_list.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace doctor_flags {
constexpr Toggle fix{"--fix", "Apply the remedies that cannot lose data"};
constexpr ChoiceFlag<Severity> fail_on{"--fail-on", "critical|warning",
                                       "The least severity that exits 4 (default warning)"};
constexpr RepeatedFlag ignore{"--ignore", "CODE[:TOPIC]",
                              "Leave out this code, everywhere or for a topic or pattern"};
constexpr Toggle quiet{"--quiet", "Print no text; answer with the exit code"};
}  // namespace doctor_flags

Json doctor_json(const DoctorReport& report) {
  Json document = checkup_json(
      report.snapshot, {report.findings, report.not_checked, report.ignored}, format_local_time);
  if (report.remedies) document["remedies"] = as_json(*report.remedies);
  return document;
}

/// It lets doctor answer within 3 s even when every broker is frozen.
constexpr Duration doctor_connect_limit = 2500ms;

Result<Checkup> check_cluster_or_file(Context& context, const IgnoreList& ignored) {
  DiagnoseOptions options{
      .topic = context.args()[flags::topic], .write_time = format_local_time, .ignored = ignored};
  if (!context.offline()) {
    REGENT_ASSIGN(backend, context.backend());
    options.connection = context.connection_flags();
    return check_cluster(*backend, std::move(options));
  }
  REGENT_ASSIGN(snapshot, context.snapshot({.topic = options.topic}));
  REGENT_TRY(rules_of(snapshot)->require_understood());
  options.connection = context.connection_flags();
  return check_snapshot(std::move(snapshot), options);
}

Result<DoctorReport> examine_cluster(Context& context, const IgnoreList& ignored) {
  REGENT_ASSIGN(checkup, check_cluster_or_file(context, ignored));
  const std::optional<std::string> topic = context.args()[flags::topic];
  if (topic && require_metadata(checkup.snapshot)) {
    REGENT_TRY(require_topic(context, checkup.snapshot, *topic));
  }
  Diagnosis& diagnosis = checkup.diagnosis;
  return DoctorReport{std::move(checkup.snapshot), std::move(diagnosis.findings), diagnosis.ignored,
                      std::move(diagnosis.not_checked)};
}

/// Applies the remedies, and reports on the cluster as it is afterwards.
Result<DoctorReport> fix_cluster(Context& context, const IgnoreList& ignored, DoctorReport before) {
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
  REGENT_ASSIGN(ignored, parse_ignore_list(args[doctor_flags::ignore]));
  context.limit_connecting_to(doctor_connect_limit);
  REGENT_ASSIGN(report, examine_cluster(context, ignored));
  if (args.has(doctor_flags::fix)) {
    REGENT_ASSIGN(fixed, fix_cluster(context, ignored, std::move(report)));
    report = std::move(fixed);
  }
  if (context.json()) {
    context.print_json(doctor_json(report));
  } else if (!args.has(doctor_flags::quiet)) {
    context.write(doctor_text(report, context.screen()));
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
