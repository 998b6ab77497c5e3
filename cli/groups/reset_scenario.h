#pragma once

#include "admin/input/offset_files.h"
#include "admin/records/offset_reset.h"
#include "cli/groups/selection.h"

namespace regent {

/// Where the flags of --reset-offsets send which partitions.
struct ResetScenario {
  std::variant<ResetTarget, ResetFile> destination;
  std::vector<TopicChoice> topics;  ///< Empty means all that the group, or the file, has.
};

/// Needs no cluster.
Result<ResetScenario> given_scenario(Context& context);

/// `chosen` are the partitions of the scenario's topics. Empty if it holds nothing for the group.
ResetTargets targets_of(const ResetScenario& scenario, const std::set<TopicPartition>& chosen,
                        const std::string& group, const GroupPosition& position);

}  // namespace regent
