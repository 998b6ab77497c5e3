#include "cli/maintenance/rolling.h"

namespace regent {

Command roll_command() {
  return {
      .name = "roll",
      .summary = "Restart every broker without an outage",
      .description =
          "Restarts one broker or rack at a time, the controller last. Before each it makes the\n"
          "shutdown check; after each it waits for full ISRs and restores preferred leaders. Each\n"
          "wait may take 10m, or --timeout. If it stops partway (exit 3), run it again: no broker\n"
          "restarts twice, and one that it left down goes first.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {{"--restart-command", FlagType::text, "COMMAND",
                 "Shell command that stops and starts broker {id} on {host}"},
                {"--by-rack", FlagType::toggle, "", "Restart each rack's brokers together"},
                {"--state", FlagType::text, "FILE",
                 "Where progress is kept (default: ~/.local/state/regent/roll-CLUSTER.json)"},
                {"--start-over", FlagType::toggle, "", "Forget which brokers an earlier roll did"},
                {"--skip-down", FlagType::toggle, "", "Leave out brokers that are down"},
                {"--force", FlagType::toggle, "", "Go on where the shutdown check fails"}},
      .examples =
          {"regent roll --restart-command 'ssh {host} sudo systemctl restart regent-broker'",
           "regent roll --by-rack --dry-run"},
      .run = roll_cluster};
}

}  // namespace regent
