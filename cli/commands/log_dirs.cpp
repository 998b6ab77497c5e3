#include "cli/records/actions.h"

namespace regent {

Command log_dirs_command() {
  using enum FlagType;
  return {
      .name = "log-dirs",
      .summary = "Show the size of every replica, by broker and directory",
      .description =
          "Stdout is Kafka's report, and stderr has the totals and the free space. Brokers that\n"
          "are down are named, with exit code 4.",
      .common = {.cluster = true},
      .flags = {{"--describe", toggle, "", "The only action; kafka-log-dirs.sh requires it"},
                {"--broker-list", brokers, "1,2", "Only these brokers"},
                {"--topic-list", text, "NAME,NAME", "Only these topics"}},
      .examples = {"regent log-dirs", "regent log-dirs --topic-list orders --output json"},
      .twins = {{.name = "kafka-log-dirs.sh"}},
      .run = show_log_dirs};
}

}  // namespace regent
