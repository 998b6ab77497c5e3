#pragma once

// The settings that Apache Kafka lets be changed while it runs, and the values that it takes.

#include "admin/snapshot/snapshot.h"
#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// The keys of a topic, or the dynamic keys of a broker, in the snapshot's release.
std::vector<std::string> kafka_keys(const Snapshot& snapshot, ConfigScope scope);

/// Fails as invalid_config where Kafka would refuse, and warns of values that only Kafka can judge.
/// Unknown keys are not refused, since a vendor's build or a plugin may add some.
Status check_kafka_values(const Snapshot& snapshot, const AlterConfigs& request,
                          std::vector<std::string>& warnings);

}  // namespace regent
