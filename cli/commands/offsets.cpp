#include "cli/records/actions.h"

namespace regent {

Command offsets_command() {
  using enum FlagType;
  return {
      .name = "offsets",
      .summary = "Show partitions' first or last offsets, or those at a time",
      .description =
          "It prints TOPIC:PARTITION:OFFSET. Partitions that cannot be read are named on stderr,\n"
          "with exit code 4.",
      .common = {.cluster = true},
      .flags = {{"--topic", text, "NAME", "A name, a list or a regular expression (default: all)"},
                {"--partitions", text, "0,1", "Only these partitions"},
                {"--topic-partitions", text, "a:1,b:0-3,c",
                 "In place of the two above; a range leaves out its upper bound"},
                {"--exclude-internal-topics", toggle, "",
                 "Leave out __consumer_offsets and its like"},
                {"--time", text, "WHEN",
                 "latest (the default), earliest, max-timestamp, or the first record from a time "
                 "on: 2025-01-31T09:14:02Z, or milliseconds since 1970"}},
      .examples = {"regent offsets --topic orders", "regent offsets --topic orders --time earliest",
                   "regent offsets --topic-partitions orders:0-3 --time 2025-01-31T09:00:00+01:00"},
      .twins = {{.name = "kafka-get-offsets.sh", .error_prefix = "Error occurred: "}},
      .run = show_offsets};
}

}  // namespace regent
