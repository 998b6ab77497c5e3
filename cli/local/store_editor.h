#pragma once

#include "cluster/base/result.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

/// Those of `brokers` that the store's cluster does not list. None if that cannot be told in time.
BrokerList forgotten_brokers(const BrokerConfig& config, const BrokerList& brokers);

/// Takes the controller's seat in the store that `config` names, commits what `edit` makes of the
/// metadata there, and leaves the seat empty. Nothing is removed, and no broker may be competing.
Status rewrite_store(const BrokerConfig& config, Duration timeout,
                     const std::function<Metadata(const Metadata&)>& edit);

}  // namespace regent
