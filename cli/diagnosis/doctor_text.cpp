#include <algorithm>
#include <array>

#include "cli/diagnosis/doctor_report.h"
#include "cli/framework/format.h"

namespace regent {
namespace {

/// Keeps one finding on one screen. The JSON leaves nothing out.
constexpr std::size_t most_evidence_shown = 10;
constexpr std::size_t most_options_shown = 6;
constexpr std::size_t longest_command_shown = 2000;

std::int64_t count_of(Severity severity, const std::vector<Finding>& findings) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

std::string since_line(const Finding& finding, const std::optional<WallTime>& now) {
  const WallTime since = *finding.since;
  std::string line = "  Since " + format_local_time(since);
  if (now && *now >= since) {
    const Duration age =
        std::max<Duration>(std::chrono::floor<std::chrono::seconds>(*now - since), 1s);
    line += fmt::format(" ({} ago)", format_duration(age));
  }
  return line + (finding.since_at_least ? " or earlier: nobody was looking before.\n" : ".\n");
}

std::string option_lines(const std::vector<WayOut>& options, const std::optional<Screen>& screen) {
  std::string text;
  std::size_t shown = 0;
  bool lossy_shown = false;
  for (const WayOut& way : options) {
    // The first option that loses data is always shown, however many come before it.
    if (shown >= most_options_shown && (way.lossless || lossy_shown)) continue;
    lossy_shown = lossy_shown || !way.lossless;
    text += fmt::format("  {}. {}: {}{}\n", ++shown, printable(way.description),
                        paint(way.lossless ? std::nullopt : screen, Tone::bad, printable(way.cost)),
                        is_automatic(way) ? " (--fix does this)" : "");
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

std::string finding_text(const Finding& finding, const std::optional<WallTime>& now,
                         const std::optional<Screen>& screen) {
  constexpr std::array labels{"CRITICAL", "WARNING", "NOTE"};
  std::string text =
      fmt::format("{}  {}  [{}]\n", labels.at(static_cast<std::size_t>(finding.severity)),
                  paint(screen, Tone::heading, printable(finding.summary)), name_of(finding.code));
  if (finding.since) text += since_line(finding, now);
  if (now && finding.bites_in_ms > 0ms) {
    text += fmt::format("  Expected around {}.\n", format_local_time(*now + *finding.bites_in_ms));
  }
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
  return text + option_lines(finding.options, screen) + "\n";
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

std::string verdict_line(const DoctorReport& report, const std::optional<Screen>& screen) {
  const auto& findings = report.findings;
  std::vector<std::string> parts;
  if (is_healthy(findings)) parts.emplace_back("All clear");
  if (const auto n = count_of(Severity::critical, findings))
    parts.push_back(paint(screen, Tone::bad, fmt::format("{} critical", n)));
  if (const auto n = count_of(Severity::warning, findings))
    parts.push_back(paint(screen, Tone::warning, counted(n, "warning")));
  if (const auto n = count_of(Severity::note, findings)) parts.push_back(counted(n, "note"));
  if (report.ignored > 0) parts.push_back(fmt::format("{} ignored", report.ignored));
  // On a terminal the worst finding, which comes first, may have scrolled away by now.
  const bool recalls = screen && findings.size() > 1 && !is_healthy(findings);
  return join(parts, ", ") + (recalls ? ". Worst: " + printable(findings.front().summary) : "") +
         ".\n";
}

}  // namespace

std::string doctor_text(const DoctorReport& report, const std::optional<Screen>& screen) {
  std::string text = report.remedies ? remedy_lines(*report.remedies) : "";
  for (const Finding& finding : report.findings) {
    text += finding_text(finding, report.snapshot.taken_at, screen);
  }
  Rows rows;
  for (const ChecklistItem& item :
       checklist(report.snapshot, format_local_time, report.not_checked)) {
    rows.push_back({item.subject, item.state});
  }
  return text + verdict_line(report, screen) + format_table(rows, "  ");
}

}  // namespace regent
