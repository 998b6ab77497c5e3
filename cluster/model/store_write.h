#pragma once

// What the controller gives a metadata store, and gets back.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

/// Keys are ZooKeeper-style paths, and one may lie under another. Values are never empty.
struct StoreWrite {
  std::string key;
  std::optional<std::string> value;  ///< None erases the key, but not the keys under it.
  REGENT_FIELDS(key, value)
};
using StoreContents = std::map<std::string, std::string>;

/// Whether `step` may stand between the slashes of a key: visible ASCII, and not "." or "..".
bool is_path_step(std::string_view step);

void apply_writes(StoreContents& contents, std::vector<StoreWrite> writes);

/// Counts the key, the value and store_write_overhead of each write.
inline constexpr std::size_t max_commit_bytes = 512 * std::size_t{1024};
inline constexpr std::size_t store_write_overhead = 256;

/// Every key lies under one of these, so a store that shares its space knows what to load.
inline constexpr std::string_view key_roots[] = {"/brokers", "/cluster", "/regent"};
/// Kept for a store's own use, with everything under them.
inline constexpr std::string_view presence_root = "/brokers/ids";
inline constexpr std::string_view bookkeeping_root = "/regent/store";

bool is_reserved_key(std::string_view key);
/// Refuses, as invalid_input, what some store could not hold: bad keys, empty values, too much.
Status check_writes(const std::vector<StoreWrite>& writes);

}  // namespace regent
