#pragma once

#include <filesystem>
#include <memory>

#include "admin/backend/backend.h"
#include "cluster/sys/socket.h"

namespace regent {

/// What a part of `regent serve` that has a thread of its own is started with. The cluster may be
/// down at the time.
struct PartOptions {
  std::string cluster_id;
  std::filesystem::path folder;  ///< In the state folder, and this part's alone. It exists.
  /// Connects to that cluster and no other. Any thread may call it.
  std::function<Result<std::unique_ptr<Backend>>()> connect;
  /// Raised before the part is destroyed. From then on its backends' calls to Kafka fail at once.
  const Interrupt* stopping = nullptr;
};

}  // namespace regent
