#pragma once

#include "cluster/base/result.h"
#include "cluster/model/status.h"

namespace regent {

/// What an administrator is told when a change is refused because the store is out of reach.
inline Error store_unavailable(const StoreHealth& store) {
  return fail(ErrorCode::store_unavailable,
              "Nothing was changed: the metadata store ({} at {}) is unreachable{}{}. Partitions "
              "keep their leaders meanwhile.",
              store.kind, store.location,
              store.unreachable_since ? " since " + to_string(*store.unreachable_since) : "",
              store.problem.empty() ? "" : ": " + store.problem);
}

}  // namespace regent
