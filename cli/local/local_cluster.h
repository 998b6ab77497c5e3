#pragma once

// A local cluster's folder:
//   local.json                                  the LocalRecord
//   broker-N/{server.properties,broker.log,data}
//   metadata/ or zookeeper/                     the store, unless that is the quorum
// Its brokers are the broker-N folders, and their files may be edited by hand.

#include <filesystem>
#include <memory>

#include "cli/local/process.h"
#include "cluster/config/files/broker_config.h"

namespace regent {

/// How many of a local cluster's first brokers are the initial voters of its quorum.
inline constexpr std::int32_t local_voters = 3;

struct LocalRecord {
  static constexpr std::int32_t current_version = 1;

  std::int32_t version = current_version;
  std::string dir;
  std::string cluster_id;  ///< Empty until the first `up` has finished.
  std::string metadata = "embedded";
  std::uint16_t base_port = 0;
  std::uint16_t zookeeper_port = 0;
  std::int32_t first_broker_count = 0;
  ConfigMap settings;  ///< What a new broker's file starts with.
  /// Of the file that a rehearsal was made from; none for any other cluster.
  std::optional<std::uint32_t> snapshot_checksum;
  BrokerList left_down;  ///< Down in that snapshot and not started since; `up` passes them over.
  REGENT_FIELDS(version, dir, cluster_id, metadata, base_port, zookeeper_port, first_broker_count,
                settings, snapshot_checksum, left_down)
};

/// Keeps other commands from changing the folder for as long as it lives.
using FolderLock = std::shared_ptr<void>;

class LocalCluster {
 public:
  /// A folder that need not exist, or hold a cluster, yet.
  static Result<LocalCluster> at(const std::string& dir);

  const std::filesystem::path& dir() const { return dir_; }
  std::string shown_dir() const;  ///< As a word of a command to paste.
  /// Waits while another command holds the lock.
  Result<FolderLock> lock() const;

  std::filesystem::path record_file() const { return dir_ / "local.json"; }
  bool has_record() const;
  /// not_found when the folder holds no cluster.
  Status read_record();
  Status write_record() const;
  bool is_rehearsal() const { return record.snapshot_checksum.has_value(); }
  bool uses_zookeeper() const { return record.metadata == "zookeeper"; }
  bool uses_quorum() const { return record.metadata == "quorum"; }

  /// The files and folders here whose names are those of a local cluster.
  std::vector<std::filesystem::path> own_entries() const;
  std::filesystem::path zookeeper_folder() const { return dir_ / "zookeeper"; }
  std::filesystem::path broker_folder(BrokerId id) const;
  std::filesystem::path properties_file(BrokerId id) const;
  std::filesystem::path log_file(BrokerId id) const { return broker_folder(id) / "broker.log"; }

  BrokerList brokers() const;
  Result<BrokerConfig> config(BrokerId id) const;
  /// The running brokers, which are found even if the folder has been deleted.
  std::map<BrokerId, LocalProcess> processes() const;
  std::string bootstrap_servers() const;

  /// Writes a new broker's file.
  Status add_broker(BrokerId id, std::uint16_t port, std::uint16_t admin_port,
                    const ConfigMap& settings) const;
  /// Sets keys in these brokers' files, or in none if one would become invalid, and leaves the
  /// other lines alone. Returns those that changed.
  Result<BrokerList> edit_brokers(const BrokerList& ids, const ConfigMap& settings) const;

  LocalRecord record;

 private:
  explicit LocalCluster(std::filesystem::path dir) : dir_(std::move(dir)) {}

  Result<BrokerConfig> load_config(BrokerId id, std::string text) const;

  std::filesystem::path dir_;
};

/// Creates the folders above `path`, and replaces the file whole or not at all.
Status write_local_file(const std::filesystem::path& path, std::string_view text);

}  // namespace regent
