#pragma once

// Since when a finding has held, where only somebody who was watching can know.

#include <set>

#include "admin/diagnose/finding.h"
#include "admin/snapshot/remembered.h"

namespace regent {

/// Gives a `since` to the findings that have none, and marks those that may be older than theirs.
void date_findings(std::vector<Finding>& findings, const Remembered& remembered);

/// One diagnosis in a series.
struct DiagnosisRound {
  WallTime time;
  std::set<FindingCode> unchecked;  ///< Their findings are unknown, so their onsets are kept.
  /// Whether the round before this one would have shown a finding with this code.
  std::function<bool(FindingCode)> was_checked;
};

/// The onsets of these findings: the earlier ones that go on, and new ones for the rest.
std::vector<FindingOnset> onsets_of(const std::vector<Finding>& findings,
                                    const std::vector<FindingOnset>& earlier,
                                    const DiagnosisRound& round);

}  // namespace regent
