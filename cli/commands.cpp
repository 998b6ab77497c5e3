#include "cli/access/access.h"
#include "cli/configs/configs.h"
#include "cli/contexts/contexts.h"
#include "cli/desired/desired.h"
#include "cli/diagnosis/diagnosis.h"
#include "cli/elections/elections.h"
#include "cli/framework/program.h"
#include "cli/groups/groups.h"
#include "cli/kafka_scripts/scripts.h"
#include "cli/local/local.h"
#include "cli/maintenance/maintenance.h"
#include "cli/metadata/metadata.h"
#include "cli/reassign/reassign.h"
#include "cli/records/records.h"
#include "cli/serve/serve.h"
#include "cli/topics/topics.h"
#include "cli/transactions/transactions.h"

namespace regent {

std::vector<Command> all_commands() {
  std::vector<Command> commands{
      acls_command(),         apply_command(),          configs_command(),   contexts_command(),
      decommission_command(), delete_records_command(), diff_command(),      doctor_command(),
      drain_command(),        dump_log_command(),       elect_command(),     export_command(),
      groups_command(),       history_command(),        local_command(),     log_dirs_command(),
      logs_command(),         metadata_command(),       offsets_command(),   quorum_command(),
      quotas_command(),       reassign_command(),       rebalance_command(), roll_command(),
      serve_command(),        shutdown_command(),       snapshot_command(),  top_command(),
      topics_command(),       transactions_command(),   unclean_command(),   undrain_command(),
      users_command(),        whatif_command()};
  add_stand_ins(commands);
  return commands;
}

}  // namespace regent
