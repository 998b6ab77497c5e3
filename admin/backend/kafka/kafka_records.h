#pragma once

#include "admin/backend/backend.h"

namespace regent {

/// Backend::records() over the backend's kafka_client(), on a cluster of either kind.
Result<std::shared_ptr<RecordsBackend>> records_at_kafka_ports(Backend& backend,
                                                               const RecordsOptions& options);

}  // namespace regent
