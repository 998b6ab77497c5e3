#pragma once

// The file of `regent metadata export`. docs/metadata-backups.md has the layout.

#include "cluster/base/ids.h"
#include "cluster/base/time.h"
#include "cluster/model/store_write.h"

namespace regent {

struct MetadataExport {
  std::string cluster_id;
  ControllerEpoch controller_epoch{};
  WallTime taken_at;
  std::string source;  ///< Where it was read from, in words.
  /// True if the export has every change and no broker was running to make another.
  bool final = false;
  StoreContents contents;
  REGENT_FIELDS(cluster_id, controller_epoch, taken_at, source, final)
};

/// Fails as `corrupt` if the metadata was not written by Regent.
Result<std::string> encode_export(const MetadataExport& exported);
/// Fails as invalid_input or newer_format, with a message worded to follow the file's name.
Result<MetadataExport> decode_export(std::string_view text);

}  // namespace regent
