#pragma once

#include "cluster/base/result.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// Refuses, as not_authorized, a change by which a caller could get at the server's Kafka login:
/// the server sends it to whatever address and login module the brokers name.
Status check_login_stays_private(const AdminRequest& request);

}  // namespace regent
