#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/config/files/zookeeper_address.h"
#include "cluster/sys/descriptor.h"

namespace regent {

struct ZooRead {
  /// `sync` makes the reads after it see every write that was acknowledged before it. `protect`
  /// does write: it leaves the node to this client's user alone, and may be repeated.
  enum class Kind { sync, stat, data, children, acl, protect };
  Kind kind = Kind::data;
  std::string path;
  bool watch = false;  ///< For data and children: signal change_event() at the node's next change.
};

struct ZooNode {
  bool exists = false;
  std::int32_t version = 0;
  std::int64_t owner = 0;  ///< The session, if it is ephemeral.
  std::int32_t child_count = 0;
  bool has_data = false;
  std::string data;
  std::vector<std::string> children;
  bool anyone_may_write = false;  ///< Only from an `acl` read.
};

struct ZooWrite {
  /// With a digest, only `create_shared` makes a node that others may use.
  enum class Kind { check, create, create_ephemeral, create_shared, set, erase };
  static constexpr std::int32_t any_version = -1;
  Kind kind = Kind::check;
  std::string path;
  std::string data;
  std::int32_t version = any_version;
};

/// After `conflict` nothing was written: a version, or a node's existence, was not as expected.
/// After `unanswered` the write may or may not have been applied.
enum class ZooOutcome { done, conflict, unanswered };

/// ZooKeeper's C client as blocking calls with deadlines, for one thread. Paths are absolute: the
/// library's chroot is not used, as it cannot be created through itself. Errors are
/// store_unavailable unless stated, and mean that nothing was written.
class ZooClient {
 public:
  ZooClient(std::vector<Endpoint> servers, Duration session_timeout, std::string digest = {});
  ~ZooClient();

  /// Becomes readable when a watch fires or the connection changes.
  const Descriptor& change_event() const;
  /// Whether a watch has fired or the connection has changed since the last call.
  bool take_news();
  /// From any thread: ends every wait, now and later.
  void interrupt();

  /// Starts a new session in place of one that has ended. Only a server can report an expiry, so
  /// a session also counts as ended after its timeout with no connection.
  Status renew_if_ended();
  /// Zero until the current session has connected, and again once it has been given up.
  std::int64_t session() const;
  /// Says whether the current session is connected by `deadline`.
  bool await_connection(Instant deadline);

  /// Sends all the reads at once and yields a node for each, starting again after a reconnect.
  Result<std::vector<ZooNode>> read(const std::vector<ZooRead>& reads, Instant deadline);
  /// All or nothing. A request that the server would find too large is invalid_input.
  Result<ZooOutcome> write(std::vector<ZooWrite> writes, Instant deadline);

  bool has_digest() const { return !digest_.empty(); }
  /// "ZooKeeper at host:port,...".
  const std::string& name() const { return name_; }

  struct Shared;

 private:
  struct Batch;

  Status open();
  void close();
  /// Rides out a short disconnection, such as an ensemble's election; fails at once in a long one.
  Status ready(Instant deadline);
  bool await(const Batch& batch, Instant deadline);

  std::vector<Endpoint> servers_;
  Duration session_timeout_;
  std::string digest_;
  std::string name_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace regent
