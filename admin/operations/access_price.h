#pragma once

#include "admin/operations/price.h"

namespace regent {

/// The part of price_of() for the requests that change ACLs and users, taken together. These are in
/// no snapshot, so it reads them, and the active groups if anyone would lose access.
void add_access_price(Backend* backend, const std::vector<AdminRequest>& requests, Price& price);

}  // namespace regent
