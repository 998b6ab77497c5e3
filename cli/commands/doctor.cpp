#include <algorithm>

#include "admin/rules/rules.h"
#include "cli/diagnosis/doctor_view.h"
#include "cli/framework/format.h"
#include "cli/framework/snapshot_checks.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// So that doctor answers within 3 s even when every broker is frozen.
constexpr Duration doctor_connect_limit = 2500ms;

Result<std::set<FindingCode>> doctor_ignored_codes(const Arguments& args) {
  std::set<FindingCode> codes;
  for (const std::string& list : args.all("--ignore")) {
    for (const std::string_view word : split(list, ',')) {
      if (const auto code = enum_named<FindingCode>(lower_case(trim(word)))) {
        codes.insert(*code);
        continue;
      }
      return fail(ErrorCode::invalid_usage, "--ignore: '{}' is not a finding code. They are: {}",
                  printable(word), enum_names(FindingCode{}));
    }
  }
  return codes;
}

Result<DoctorReport> doctor_examine(Context& context, const std::set<FindingCode>& ignored) {
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context, true));
  REGENT_TRY(rules_of(snapshot)->require_understood());
  DoctorReport report{std::move(snapshot)};
  report.findings = diagnose(report.snapshot, {context.cluster_words(),
                                               context.args().text("--topic"), format_local_time});
  report.ignored = static_cast<std::int64_t>(std::erase_if(
      report.findings, [&](const Finding& finding) { return ignored.contains(finding.code); }));
  return report;
}

/// Applies the remedies, and reports on the cluster as it is afterwards.
Result<DoctorReport> doctor_fix(Context& context, const std::set<FindingCode>& ignored,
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
  REGENT_ASSIGN(after, doctor_examine(context, ignored));
  after.remedies = std::move(before.remedies);
  return std::move(after);
}

Result<ExitCode> run_doctor(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(ignored, doctor_ignored_codes(args));
  context.limit_connecting_to(doctor_connect_limit);
  REGENT_ASSIGN(report, doctor_examine(context, ignored));
  if (args.has("--fix")) {
    REGENT_ASSIGN(fixed, doctor_fix(context, ignored, std::move(report)));
    report = std::move(fixed);
  }
  if (context.json()) {
    context.print_json(doctor_json(report));
  } else if (!args.has("--quiet")) {
    context.write(doctor_text(report));
  }
  const Severity threshold =
      args.text("--fail-on") == "critical" ? Severity::critical : Severity::warning;
  const bool fails = std::ranges::any_of(
      report.findings, [&](const Finding& finding) { return finding.severity <= threshold; });
  return fails ? ExitCode::problem : ExitCode::ok;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Say what is wrong with the cluster, why, and the ways out",
      .description =
          "Checks brokers, controller, metadata store, partitions, disks, moves and configs, and\n"
          "reports causes, worst first. Exits 0 when all is clear, and 4 on a warning or worse.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {{"--topic", FlagType::text, "T", "Look at this topic's partitions only"},
                {"--fix", FlagType::toggle, "", "Apply the remedies that cannot lose data"},
                {"--fail-on", FlagType::choice, "critical|warning",
                 "The least severity that exits 4 (default warning)"},
                {"--ignore", FlagType::text, "CODE", "Leave out the findings with this code",
                 Occurs::repeatable},
                {"--quiet", FlagType::toggle, "", "Print no text; answer with the exit code"}},
      .examples = {"regent doctor", "regent doctor --topic orders --output json",
                   "regent doctor --fix --dry-run", "regent doctor --snapshot prod.json"},
      .run = run_doctor};
}

}  // namespace regent
