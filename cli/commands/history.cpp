#include "cli/diagnosis/history_view.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

Result<ExitCode> run_history(Context& context) {
  REGENT_ASSIGN(filter, read_history_filter(context.args()));
  REGENT_TRY(context.require(Capability::history));
  REGENT_ASSIGN(backend, context.backend());
  if (backend->identity().cluster_id.empty()) {
    return fail(
        ErrorCode::no_controller,
        "the history is unknown: the broker has not reached a controller; see regent doctor");
  }
  REGENT_ASSIGN(events, backend->history(filter));
  if (const auto kind = context.args().text("--kind")) {
    std::erase_if(events, [&](const HistoryEvent& event) { return name_of(event.kind) != *kind; });
  }
  if (context.json()) {
    context.print_json(history_json(events));
  } else if (events.empty()) {
    context.note("No event matches.");
  } else {
    context.write(history_text(events));
  }
  return ExitCode::ok;
}

}  // namespace

Command history_command() {
  std::vector<Flag> flags = history_filter_flags();
  flags.push_back({"--kind", FlagType::choice,
                   "leader|isr|replicas|broker|controller|config|topic|job|records_set_aside",
                   "Only this kind of event"});
  return {.name = "history",
          .summary = "List leader, ISR, broker, controller and config changes, with their reasons",
          .common = {.cluster = true},
          .flags = std::move(flags),
          .examples = {"regent history --since 1h",
                       "regent history --topic orders --partition 0 --kind leader"},
          .run = run_history};
}

}  // namespace regent
