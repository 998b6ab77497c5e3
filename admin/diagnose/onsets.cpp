#include "admin/diagnose/onsets.h"

#include "admin/wording/wording.h"

namespace regent {
namespace {

using OnsetsByName = std::map<std::pair<std::string, std::string>, FindingOnset>;

OnsetsByName index_onsets(const std::vector<FindingOnset>& onsets) {
  OnsetsByName index;
  for (const FindingOnset& onset : onsets) index[{onset.code, onset.subject}] = onset;
  return index;
}

/// A finding keeps its age while it gains or loses subjects, since each is dated by itself.
std::vector<std::string> subjects_of_finding(const Finding& finding) {
  std::vector<std::string> subjects;
  for (const BrokerId id : finding.brokers) subjects.push_back(fmt::format("broker {}", id));
  if (!subjects.empty()) return subjects;
  for (const std::string& topic : topics_of(finding.partitions)) {
    subjects.push_back("topic " + topic + (finding.group ? " group " + *finding.group : ""));
  }
  if (subjects.empty()) subjects.emplace_back("cluster");
  return subjects;
}

}  // namespace

void date_findings(std::vector<Finding>& findings, const Remembered& remembered) {
  const OnsetsByName onsets = index_onsets(remembered.findings);
  for (Finding& finding : findings) {
    if (finding.since) {
      finding.since_at_least = finding.since_at_least || remembered.is_end_of_gap(*finding.since);
      continue;
    }
    for (const std::string& subject : subjects_of_finding(finding)) {
      const auto onset = onsets.find({std::string(name_of(finding.code)), subject});
      if (onset == onsets.end() || (finding.since && *finding.since <= onset->second.since))
        continue;
      finding.since = onset->second.since;
      finding.since_at_least = onset->second.at_least;
    }
  }
}

std::vector<FindingOnset> onsets_of(const std::vector<Finding>& findings,
                                    const std::vector<FindingOnset>& earlier,
                                    const DiagnosisRound& round) {
  const OnsetsByName before = index_onsets(earlier);
  OnsetsByName now;
  for (const auto& [name, onset] : before) {
    const auto code = enum_named<FindingCode>(onset.code);
    if (code && round.unchecked.contains(*code)) now[name] = onset;
  }
  for (const Finding& finding : findings) {
    const std::string code(name_of(finding.code));
    for (const std::string& subject : subjects_of_finding(finding)) {
      const auto known = before.find({code, subject});
      now[{code, subject}] = known != before.end() ? known->second
                                                   : FindingOnset{code, subject, round.time,
                                                                  !round.was_checked(finding.code)};
    }
  }
  std::vector<FindingOnset> onsets;
  onsets.reserve(now.size());
  for (auto& entry : now) onsets.push_back(std::move(entry.second));
  return onsets;
}

}  // namespace regent
