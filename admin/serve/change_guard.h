#pragma once

#include "admin/http/credentials.h"
#include "cluster/model/admin_requests.h"

namespace regent {

/// Refuses, as not_authorized, a change by which a caller could get at the server's Kafka login:
/// the server sends it to whatever address and login module the brokers name, and whoever sets its
/// password knows it.
Status check_login_stays_private(const AdminRequest& request, const Credentials& own);

}  // namespace regent
