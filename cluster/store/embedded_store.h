#pragma once

#include <filesystem>

#include "cluster/store/store_backend.h"

namespace regent {

/// A snapshot is made at every commit whose number is a multiple of this, or sooner when commits
/// are large.
inline constexpr std::int64_t commits_per_snapshot = 256;
/// A snapshot stays this many commits behind the newest, so it overtakes only a frozen broker.
inline constexpr std::int64_t commits_after_snapshot = 32;

/// The store for the brokers of one machine: a directory of numbered commits. Blocks.
Result<std::unique_ptr<StoreBackend>> open_embedded(const std::filesystem::path& directory,
                                                    UuidBits random);

}  // namespace regent
