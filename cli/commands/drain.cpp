#include "cli/maintenance/draining.h"

namespace regent {

Command drain_command() {
  return {
      .name = "drain",
      .summary = "Move leadership off a broker and keep it off",
      .description =
          "The broker keeps its replicas, and leads only where no other can. That lasts, across\n"
          "restarts, until undrain.",
      .common = {.cluster = true, .dry_run = true},
      .flags = {{"--broker", FlagType::broker, "N", "The broker to drain", Occurs::required}},
      .examples = {"regent drain --broker 2"},
      .run = [](Context& context) { return set_drained(context, true); }};
}

}  // namespace regent
