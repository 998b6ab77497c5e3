#pragma once

// Whether a snapshot can answer for the cluster, and for the topic that the user named.

#include "cli/framework/context.h"

namespace regent {

/// "; did you mean 'orders'?" or nothing. It may ask the cluster, as the caller's snapshot may hold
/// only the topic that it was looking for.
std::string topic_suggestion(Context& context, std::string_view name);

/// Fails as unknown_topic, with a suggestion, unless the snapshot has the topic. A broker that has
/// never heard from a controller knows of no topic; then it fails as no_controller.
Status require_topic(Context& context, const Snapshot& snapshot, std::string_view name);

/// Fails as no_controller if the snapshot is empty only because its broker knows nothing yet.
Status require_metadata(const Snapshot& snapshot);

/// The cluster narrowed to --topic, if that was given. A topic that does not exist is an error,
/// unless the broker that answers has no metadata at all.
Result<Snapshot> snapshot_of_named_topic(Context& context, bool statuses = false);

/// Asks for the cluster without its topics, which is a small answer. No topic has an empty name.
inline SnapshotRequest without_topics() { return {.topic = ""}; }

}  // namespace regent
