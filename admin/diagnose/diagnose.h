#pragma once

#include <functional>
#include <map>
#include <set>

#include "admin/diagnose/command_writer.h"
#include "admin/diagnose/finding.h"
#include "admin/wording/wording.h"

namespace regent {

/// What the user knows of, and does not want reported.
struct IgnoreList {
  std::set<FindingCode> codes;
  /// Each function says whether the code is ignored for a topic, or for a group of that name.
  std::multimap<FindingCode, std::function<bool(std::string_view)>> topics;
};

/// Whether findings with this code can be ignored for single topics.
bool is_about_topics(FindingCode code);

struct DiagnoseOptions {
  std::string connection;  ///< See CommandWriter.
  /// If set, the snapshot holds only this topic, so checks that need every topic are skipped.
  std::optional<std::string> topic;
  TimeWriter write_time = [](WallTime time) { return to_string(time); };
  IgnoreList ignored;
  /// The reason to give for a check whose rates, groups or signals are not in the snapshot.
  std::string why_unmeasured = "the snapshot does not hold what it takes";
};

struct Diagnosis {
  std::vector<Finding> findings;
  std::vector<CheckNotMade> not_checked;
  std::int64_t ignored = 0;  ///< The findings, and topics within findings, that were left out.
};

/// What is wrong with a cluster, worst first, in time linear in its size. Text from the cluster
/// is not yet printable.
Diagnosis diagnosis_of(const Snapshot& snapshot, const DiagnoseOptions& options);
/// Only the findings of diagnosis_of().
std::vector<Finding> diagnose(const Snapshot& snapshot, const DiagnoseOptions& options = {});

/// One line of the checklist: what was looked at, whether or not anything is wrong with it.
struct ChecklistItem {
  std::string subject;
  std::string state;
  REGENT_FIELDS(subject, state)
};

std::vector<ChecklistItem> checklist(const Snapshot& snapshot, const TimeWriter& write_time,
                                     const std::vector<CheckNotMade>& not_checked);

}  // namespace regent
