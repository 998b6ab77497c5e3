#pragma once

// The parts of --reset-offsets: what its flags ask for, and how a reset is shown.

#include "admin/input/offset_files.h"
#include "admin/records/offset_reset.h"

#include "cli/groups/selection.h"

namespace regent {

/// Where the flags of --reset-offsets send which partitions.
struct ResetScenario {
  std::variant<ResetTarget, ResetFile> destination;
  std::vector<TopicChoice> topics;  ///< Empty means all that the group, or the file, has.
};

/// Reads the flags and any file, and needs no cluster.
Result<ResetScenario> given_scenario(Context& context, const GroupsDialect& dialect);

/// `chosen` are the partitions of the scenario's topics. Empty if it holds nothing for the group.
ResetTargets targets_of(const ResetScenario& scenario, const std::set<TopicPartition>& chosen,
                        const std::string& group, const GroupPosition& position);

using GroupResets = std::vector<GroupReset>;

/// Why an offset does not go where it was asked to. Empty if it does.
std::string reset_remark(const OffsetChange& change);

/// On stdout: Kafka's table, or with --export its CSV.
void print_new_offsets(Context& context, const GroupResets& resets);

/// The offsets as they were, as --from-file takes them.
ResetFile old_offsets(const GroupResets& resets);

Json resets_json(const GroupResets& resets, bool dry_run);

}  // namespace regent
