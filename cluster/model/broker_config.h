#pragma once

#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/model/metadata.h"

namespace regent {

/// What a broker is started with and keeps until it stops. The rest is in settings.h.
struct BrokerConfig {
  BrokerId id{1};
  std::optional<std::string> rack;
  Endpoint listener;
  Endpoint advertised;
  Endpoint admin_listener;
  std::string admin_url;  ///< As advertised.
  std::vector<std::string> log_dirs;

  std::string zookeeper_connect;  ///< Empty for the other stores.
  Duration zookeeper_session_timeout = 18s;
  std::string metadata_dir;  ///< Of the embedded store, or of this broker's part of the quorum.
  std::vector<VoterAddress> quorum_voters;  ///< By broker id; empty for the other stores.
  /// Metadata commits are cut at about this size. The simulator lowers it to stop decisions midway.
  std::size_t commit_bytes = 512 * 1024;

  ConfigMap file;  ///< Every key that has an effect, with its canonical value.
};

}  // namespace regent
