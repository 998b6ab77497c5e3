#pragma once

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

std::set<Capability> all_capabilities();
/// Skips names that only a newer version knows.
std::set<Capability> capabilities_named(const std::vector<std::string>& names);

/// What a broker with these file configs offers: all, unless regent.capabilities lists some.
std::set<Capability> offered_capabilities(const ConfigMap& file);

/// The capability that a request depends on, if any.
std::optional<Capability> capability_for(const AdminRequest& request);

/// The `unsupported` error for a cluster without `capability`.
Error lacking(Capability capability);

/// "this client lacks ..., so ... are unknown"
std::string describe_withheld(Withheld part);
/// Fails as not_authorized if the cluster withheld that part of the snapshot.
Status require_known(const Snapshot& snapshot, Withheld part);

}  // namespace regent
