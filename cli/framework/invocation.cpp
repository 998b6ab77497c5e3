#include "cli/framework/invocation.h"

namespace regent {

std::vector<Flag> Invocation::own_flags() const {
  std::vector<Flag> flags = command->flags;
  if (twin == nullptr) return flags;
  for (const Flag& flag : twin->flags) {
    std::erase_if(flags, [&](const Flag& replaced) { return replaced.name == flag.name; });
    flags.push_back(flag);
  }
  return flags;
}

std::vector<Flag> Invocation::common_flags() const {
  const CommonOptions& common = command->common;
  std::vector<Flag> flags;
  const auto offer = [&](bool wanted, const char* flag, FlagType type, const char* value,
                         const char* help) {
    if (wanted) flags.push_back({flag, type, value, help});
  };
  offer(common.cluster, "--bootstrap-server", FlagType::text, "HOST:PORT,...",
        "Brokers' Kafka ports (default $REGENT_BOOTSTRAP_SERVER, then localhost:9092)");
  offer(common.cluster, "--admin-url", FlagType::text, "URL", "Go straight to a broker's HTTP API");
  offer(common.cluster, "--command-config", FlagType::text, "FILE",
        "A Kafka client's .properties file (default $REGENT_COMMAND_CONFIG)");
  offer(common.cluster, "--expect-cluster-id", FlagType::text, "ID",
        "Refuse any other cluster (default $REGENT_CLUSTER_ID)");
  offer(common.snapshot, "--snapshot", FlagType::text, "FILE",
        "Read a saved snapshot in place of a cluster; - is stdin");
  offer(common.dry_run, "--dry-run", FlagType::toggle, "",
        "Check and show what would happen, and change nothing");
  offer(common.yes, "--yes", FlagType::toggle, "", "Go ahead without asking");
  offer(common.cluster || common.timeout, "--timeout", FlagType::duration, "DURATION",
        "How long to wait, as in 30s or 10m");
  offer(common.output, "--output", FlagType::choice, "text|json", "The format of stdout");
  for (const Flag& own : own_flags()) {
    std::erase_if(flags, [&](const Flag& flag) { return flag.name == own.name; });
  }
  return flags;
}

}  // namespace regent
