#pragma once

// What the files of this folder share: choosing groups and partitions, restoring offsets, and the
// parts of a reset.

#include "admin/input/offset_files.h"
#include "admin/records/documents.h"
#include "cli/groups/groups.h"

namespace regent {

/// The groups of --group, or with --all-groups all that can be listed.
Result<GroupListing> selected_groups(Context& context, const GroupsDialect& dialect,
                                     RecordsBackend& records);

/// As selected_groups(), but it fails if some could not be listed.
Result<GroupNames> groups_to_change(Context& context, const GroupsDialect& dialect,
                                    RecordsBackend& records);

Result<std::vector<TopicChoice>> given_topics(const Arguments& args);

/// Says how many offsets each group loses and how much it has yet to read, and asks for a yes.
/// `action` is a sentence.
Status agree_to_lose_offsets(Context& context, RecordsBackend& records, const ResetFile& lost,
                             std::string_view action);

/// Prints a command that commits these offsets again.
void note_restoring_offsets(Context& context, const ResetFile& offsets);

/// Which partitions the flags of --reset-offsets select, and where their offsets are to go.
struct ResetScenario {
  std::variant<ResetTarget, ResetFile> destination;
  std::vector<TopicChoice> topics;  ///< Empty means all that the group, or the file, has.
};

/// Reads the flags and any file, and needs no cluster.
Result<ResetScenario> given_scenario(Context& context, const GroupsDialect& dialect);

/// `chosen` are the partitions of the scenario's topics. Empty if it holds nothing for the group.
ResetTargets targets_of(const ResetScenario& scenario, const std::set<TopicPartition>& chosen,
                        const std::string& group, const GroupPosition& position);

/// Why an offset does not go where it was asked to. Empty if it does.
std::string reset_remark(const OffsetChange& change);

/// On stdout: Kafka's table, or with --export its CSV.
void print_new_offsets(Context& context, const GroupResets& resets);

/// The offsets as they were, as --from-file takes them.
ResetFile old_offsets(const GroupResets& resets);

}  // namespace regent
