#include "cli/records/actions.h"

namespace regent {

Command delete_records_command() {
  return {
      .name = "delete-records",
      .summary = "Delete partitions' records before an offset",
      .description =
          "It shows how many records would go, and which groups have not read them yet, and then\n"
          "needs --yes. An offset of -1 stands for all. The file looks like this:\n"
          R"(  {"partitions": [{"topic": "orders", "partition": 0, "offset": 100}]})",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = {{"--offset-json-file", FlagType::text, "FILE",
                 "The first offset to keep in each partition; - is stdin", Occurs::required}},
      .examples = {"regent delete-records --offset-json-file offsets.json --dry-run",
                   "regent delete-records --offset-json-file offsets.json --yes"},
      .twins = {{.name = "kafka-delete-records.sh"}},
      .run = delete_listed_records};
}

}  // namespace regent
