#include "admin/operations/broker_logs.h"
#include "admin/wording/wording.h"
#include "cli/diagnosis/history_view.h"
#include "cli/framework/format.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<ExitCode> run_logs(Context& context) {
  REGENT_ASSIGN(filter, read_history_filter(context.args()));
  REGENT_TRY(context.require(Capability::logs));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(logs, read_broker_logs(*backend, filter));
  if (context.json()) context.print_json(as_json(logs));
  std::string text;
  for (const BrokerLogLine& line : logs.lines) {
    text += fmt::format("{}  broker {}  {:<7}  {}\n", format_local_timestamp(line.time),
                        line.broker, name_of(line.level), printable(line.message));
  }
  context.write(text);
  if (logs.lines.empty()) context.note("No line matches.");
  if (!logs.unreachable.empty()) {
    context.warn(fmt::format("{} could not be asked", name_brokers(logs.unreachable)));
  }
  return ExitCode::ok;
}

}  // namespace

Command logs_command() {
  return {
      .name = "logs",
      .summary = "Read the brokers' recent log lines",
      .description =
          "Without --broker, the logs of all that answer are merged by time. A broker keeps only\n"
          "the latest lines of its present run.",
      .common = {.cluster = true},
      .flags = history_filter_flags(),
      .examples = {"regent logs --broker 2 --since 10m", "regent logs --topic orders"},
      .run = run_logs};
}

}  // namespace regent
