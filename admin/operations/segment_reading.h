#pragma once

#include <string>

#include "cluster/records/record_batch.h"

namespace regent {

/// Visits the records of a segment file, or of a folder's segments in order, and changes nothing.
/// A batch that is torn or fails its checksum ends it as `corrupt`, after the records before it.
Status read_segments(const std::string& path, const std::function<void(const Record&)>& visit);

}  // namespace regent
