#pragma once

// What a command checks before it answers or acts: that the snapshot can answer for the cluster and
// the named topic, and that the user accepts what a change would destroy.

#include "admin/operations/price.h"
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

/// --window, or its default. A saved snapshot has the rates that it was taken with, so with
/// --snapshot the flag is invalid_usage.
Result<Duration> rate_window(const Context& context);

/// "Not yet read by: billing (140)". The item must have unread records.
std::string describe_unread(const PriceItem& item);

/// Shows on stderr what the requests would destroy and, unless that is nothing, asks for a yes.
/// A request that the cluster would refuse is refused first. `other_reason` is a sentence that
/// makes it ask in any case. `snapshot` should have statuses, or the bytes stay unknown.
Result<Price> agree_to_price(Context& context, const Snapshot& snapshot,
                             const std::vector<AdminRequest>& requests,
                             const std::optional<std::string>& other_reason = {});

}  // namespace regent
