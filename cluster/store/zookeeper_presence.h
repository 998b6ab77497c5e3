#pragma once

#include <optional>
#include <string>

#include "cluster/store/metadata_store.h"
#include "cluster/store/zookeeper_client.h"

namespace regent {

/// Keeps this broker's ephemeral node under /brokers/ids, and notices when the others' go.
class ZooPresence {
 public:
  ZooPresence(ZooClient& client, std::string path) : client_(client), path_(std::move(path)) {}

  void announce(const SeatHolder& broker);
  /// Reads and watches the list, and puts this broker on it if it should be.
  Status refresh(Instant deadline);
  BrokerList take_expired() { return std::exchange(expired_, {}); }

 private:
  Status list_self(Instant deadline);

  ZooClient& client_;
  std::string path_;
  std::optional<SeatHolder> self_;
  std::int64_t listed_in_session_ = 0;
  std::int64_t read_in_session_ = 0;
  BrokerList present_;
  BrokerList expired_;
};

}  // namespace regent
