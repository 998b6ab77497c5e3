#include "cli/maintenance/draining.h"

namespace regent {

Command undrain_command() {
  return {.name = "undrain",
          .summary = "Let a drained broker lead again",
          .description = "It takes back the partitions that prefer it, where it is in sync.",
          .common = {.cluster = true, .dry_run = true},
          .flags = {{"--broker", FlagType::broker, "N", "The broker to undrain", Occurs::required}},
          .examples = {"regent undrain --broker 2"},
          .run = [](Context& context) { return set_drained(context, false); }};
}

}  // namespace regent
