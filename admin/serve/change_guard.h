#pragma once

#include "admin/http/credentials.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// Refuses, as not_authorized, a request by which a caller could get at the server's Kafka login:
/// the server sends it to whatever address and login module the brokers name, and whoever sets its
/// password knows it. A copy of the metadata holds its SCRAM keys, and everyone else's.
Status check_login_stays_private(const AdminRequest& request, const Credentials& own);

}  // namespace regent
