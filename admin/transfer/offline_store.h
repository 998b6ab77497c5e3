#pragma once

// Work on the store and the log directories of a cluster whose brokers are not running. Only
// regent-broker links the code for those, so the tools run it for each request and wait.

#include <variant>

#include "admin/transfer/export_file.h"
#include "cluster/config/files/broker_config.h"
#include "cluster/wire/packed.h"

namespace regent {

/// The part of a broker's configuration that names its metadata store.
struct StoreLocation {
  static StoreLocation of(const BrokerConfig& config);

  BrokerId broker{};
  Endpoint advertised;
  std::string metadata_dir;
  std::string zookeeper_connect;  ///< Empty for the other stores.
  std::string zookeeper_digest;
  Duration zookeeper_session_timeout{};
  std::vector<VoterAddress> quorum_voters;  ///< Empty for the other stores.
  REGENT_FIELDS(broker, advertised, metadata_dir, zookeeper_connect, zookeeper_digest,
                zookeeper_session_timeout, quorum_voters)

  /// "the embedded store at /var/lib/regent/metadata", and so on.
  std::string describe() const;
};

struct StoreReading {
  ControllerEpoch epoch{};
  StoreContents contents;
  /// For a quorum store: all its voters, and the voters whose folders were read.
  BrokerList voters;
  BrokerList read;
  /// Known only with ZooKeeper, which ends a dead controller's session.
  std::optional<BrokerId> running_controller;
  REGENT_FIELDS(epoch, contents, voters, read, running_controller)

  /// Whether everything that was committed is sure to be here.
  bool is_complete() const { return voters.empty() || 2 * read.size() > voters.size(); }
};

/// Reads an embedded or ZooKeeper store. It is not_found if that holds no cluster.
struct ReadSharedStore {
  using Reply = StoreReading;
  StoreLocation store;
  Duration timeout{};
  REGENT_FIELDS(store, timeout)
};

struct ReadQuorumFolders {
  using Reply = StoreReading;
  std::vector<std::string> folders;
  REGENT_FIELDS(folders)
};

/// Fills a store; for a quorum, that broker's folder. Its next controller has an epoch above
/// `epoch`. It is already_exists unless the store is empty or holds only an import that was
/// interrupted, which no broker will start from. A dry run stops at that check.
struct FillStore {
  using Reply = bool;  ///< Whether it wrote.
  StoreLocation store;
  ControllerEpoch epoch{};
  StoreContents contents;
  Duration timeout{};
  bool dry_run = false;
  REGENT_FIELDS(store, epoch, contents, timeout, dry_run)
};

/// The result of comparing one broker's log directories with an export.
struct DiskCheck {
  bool ran_since = false;  ///< The broker registered again after the export was taken.
  /// Partitions that the export does not assign to the broker, which drops them when it starts.
  std::vector<std::string> doomed_folders;
  /// Folders of deleted but recoverable topics, which an outdated export also drops.
  std::vector<std::string> deleted_folders;
  REGENT_FIELDS(ran_since, doomed_folders, deleted_folders)
};

/// Skips directories that are not on this host. Fails as wrong_cluster or with a disk error.
struct CheckDisks {
  using Reply = DiskCheck;
  BrokerId broker{};
  std::vector<std::string> log_dirs;
  StoreContents exported;
  REGENT_FIELDS(broker, log_dirs, exported)
};

/// Acts as a new cluster's controller to commit a snapshot's metadata, since the admin API cannot
/// set leaders and ISRs. No broker may be running for controller meanwhile.
struct StageRehearsal {
  using Reply = std::string;  ///< The cluster's id.
  StoreLocation store;
  std::string snapshot_json;
  Duration timeout{};
  REGENT_FIELDS(store, snapshot_json, timeout)
};

using OfflineRequest =
    std::variant<ReadSharedStore, ReadQuorumFolders, FillStore, CheckDisks, StageRehearsal>;
/// An error, or a request's Reply in the packed encoding.
using OfflineReply = std::variant<Error, Bytes>;

/// `regent-broker --offline-store VERSION` reads a packed request on stdin, and writes the packed
/// reply on stdout. Both programs must be of that version.
inline constexpr std::string_view offline_store_flag = "--offline-store";

Result<Bytes> run_offline_request(const OfflineRequest& request);

template <class Request>
Result<typename Request::Reply> ask_offline(Request request) {
  REGENT_ASSIGN(bytes, run_offline_request(std::move(request)));
  auto reply = wire::unpacked<typename Request::Reply>(bytes);
  if (!reply) return fail(ErrorCode::internal, "regent-broker gave a malformed reply");
  return *std::move(reply);
}

}  // namespace regent
