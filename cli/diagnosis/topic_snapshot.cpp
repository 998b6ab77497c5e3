#include "cli/diagnosis/topic_snapshot.h"

#include "cli/topics/selection.h"

namespace regent {

Result<Snapshot> snapshot_of_named_topic(Context& context, bool statuses) {
  const std::optional<std::string> topic = context.args().text("--topic");
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = statuses, .topic = topic}));
  if (topic && require_metadata(snapshot)) REGENT_TRY(require_topic(context, snapshot, *topic));
  return std::move(snapshot);
}

}  // namespace regent
