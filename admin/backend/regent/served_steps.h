#pragma once

// The steps of workflows that `regent serve` takes for a tool (admin/http/workflow_api.h).

#include "admin/backend/regent/admin_client.h"

namespace regent {

Status throttle_through_serve(AdminClient& client, const std::vector<Assignment>& moves,
                              std::int64_t rate);
/// Where the server refuses changes, this still succeeds if there is nothing to release.
Result<ReleasedThrottles> release_through_serve(Backend& backend, AdminClient& client,
                                                const std::vector<TopicPartition>& partitions);
Result<bool> cordon_through_serve(AdminClient& client, BrokerId broker);
/// The watch must not outlive `client`.
Result<std::unique_ptr<RunWatch>> watch_through_serve(AdminClient& client, BrokerId broker);

}  // namespace regent
