#pragma once

#include "admin/server/route.h"

namespace regent {

/// The status page's files, and the routes that it polls.
std::vector<Route> status_page_routes();

}  // namespace regent
