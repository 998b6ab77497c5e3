#pragma once

// `regent local up` creates a cluster, or reopens the one that its folder holds.

#include "cli/framework/context.h"
#include "cli/local/rehearsal.h"

namespace regent {

struct UpRequest {
  ConfigMap settings;
  std::optional<Rehearsal> rehearsal;
  Duration timeout;
};

/// What --racks gives the broker at this position, counted from 0; none without the flag.
std::optional<std::string> dealt_rack(const Arguments& args, std::int32_t position);

/// Starts what is down, and waits until the cluster takes writes. The caller holds the lock,
/// and has read the record.
Status reopen_cluster(Context& context, const UpRequest& request, LocalCluster& cluster);

}  // namespace regent
