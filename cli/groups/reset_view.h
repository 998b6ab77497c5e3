#pragma once

#include "admin/input/offset_files.h"
#include "admin/records/offset_reset.h"
#include "cli/framework/context.h"

namespace regent {

struct GroupReset {
  std::string group;
  std::vector<OffsetChange> changes;
  GroupKind kind = GroupKind::classic;  ///< Decides the request that makes the reset.
  bool applied = false;
};
using GroupResets = std::vector<GroupReset>;

/// On stderr: each offset's move, and what the group skips or replays by it.
void note_reset_cost(Context& context, const GroupReset& reset);

/// On stdout: Kafka's table, or with --export its CSV.
void print_new_offsets(Context& context, const GroupResets& resets);

/// The offsets as they were, as --from-file takes them.
ResetFile old_offsets(const GroupResets& resets);

Json resets_json(const GroupResets& resets, bool dry_run);

}  // namespace regent
