#include "cli/framework/snapshot_checks.h"

#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {

std::string topic_suggestion(Context& context, std::string_view name) {
  const Result<Snapshot> whole = context.snapshot();
  if (!whole) return {};
  const auto meant = nearest(name, topic_names_in(whole->metadata));
  return meant && meant != name ? fmt::format("; did you mean '{}'?", printable(*meant)) : "";
}

Status require_topic(Context& context, const Snapshot& snapshot, std::string_view name) {
  if (snapshot.metadata.topic(name) != nullptr) return {};
  REGENT_TRY(require_metadata(snapshot));
  return fail(ErrorCode::unknown_topic, "there is no topic '{}'{}", printable(name),
              topic_suggestion(context, name));
}

Status require_metadata(const Snapshot& snapshot) {
  if (!snapshot.stale || !snapshot.metadata.brokers.empty()) return {};
  return fail(ErrorCode::no_controller,
              "the broker has not reached a controller since it started, so it knows nothing of "
              "the cluster; see regent doctor");
}

Result<Snapshot> snapshot_of_named_topic(Context& context, bool statuses) {
  const std::optional<std::string> topic = context.args()[flags::topic];
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = statuses, .topic = topic}));
  if (topic && require_metadata(snapshot)) REGENT_TRY(require_topic(context, snapshot, *topic));
  return std::move(snapshot);
}

}  // namespace regent
