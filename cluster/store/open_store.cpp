#include "cluster/store/open_store.h"

namespace regent {

Result<std::unique_ptr<MetadataStore>> open_store(const BrokerConfig& config, EventLoop& loop) {
  if (config.zookeeper_connect.empty()) {
    REGENT_ASSIGN(backend, open_embedded(config.metadata_dir, loop.random_uuid()));
    return on_own_thread(std::move(backend), "embedded", config.metadata_dir, loop);
  }
  REGENT_ASSIGN(
      address, parse_zookeeper_connect(config.zookeeper_connect, config.security.zookeeper_digest));
  auto backend = open_zookeeper(address, config.zookeeper_session_timeout, loop.random_uuid());
  return on_own_thread(std::move(backend), "zookeeper", config.zookeeper_connect, loop);
}

}  // namespace regent
