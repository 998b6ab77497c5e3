#pragma once

#include "cluster/base/bytes.h"

namespace regent {

/// Resizes without clearing the new bytes, for a buffer that a read is about to fill.
void grow_for_overwrite(Bytes& bytes, std::size_t size);

}  // namespace regent
