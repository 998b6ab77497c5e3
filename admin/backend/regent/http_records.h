#pragma once

#include "admin/backend/regent/admin_client.h"

namespace regent {

/// Backend::records() over the admin API. `backend` is the one that `client` belongs to.
std::shared_ptr<RecordsBackend> records_through_api(Backend& backend, AdminClient& client,
                                                    const RecordsOptions& options);

}  // namespace regent
