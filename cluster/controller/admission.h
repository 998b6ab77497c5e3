#pragma once

#include "cluster/controller/draft.h"
#include "cluster/controller/reports.h"

namespace regent {

/// The process that already has a session under the broker id that a newcomer asks for.
struct RegisteredBroker {
  std::int64_t starts = 0;
  bool heard_since = false;  ///< It has shown itself alive since the newcomer arrived.
};

enum class Admission { admit, wait, id_in_use };

/// Tells a restart, which supersedes its predecessor at once, from a second process with the same
/// id. Where it could be either, the newcomer waits until the other is heard from or is down.
Admission judge_admission(const Metadata& metadata, const Registration& newcomer,
                          std::optional<RegisteredBroker> sitting);

/// Fails if the broker's disks have seen later metadata than the store can have sent it.
Status check_store_is_current(const ControllerState& state, BrokerId broker, Revision on_disk,
                              const StoreHealth& store);
Status check_feature_level(const Metadata& metadata, const BrokerRecord& newcomer);

}  // namespace regent
