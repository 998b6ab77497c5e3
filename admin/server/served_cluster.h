#pragma once

#include <memory>

#include "admin/backend/backend.h"
#include "admin/http/api.h"

namespace regent {

struct WatchedCluster;

/// Who has sent a request to the admin API.
struct ApiCaller {
  Principal principal;
  bool may_change = false;
  std::optional<std::string> user;  ///< As authenticated. None on a server without logins.
  std::string host;
  /// If not, ACLs limit it, and it must not be given an answer made for another caller.
  bool sees_everything = true;
};

/// A backend for reading refuses every change but a dry run, whoever the caller is.
enum class BackendUse { reading, changing };

/// The cluster behind an admin server, as a broker or `regent serve` knows it. Any thread may call
/// it. All but the backends answer while the cluster is down.
class ServedCluster {
 public:
  virtual ~ServedCluster() = default;

  /// Fails only if the server itself is stuck or stopping.
  virtual Result<ClusterReply> identify() = 0;
  virtual Status check_ready(bool must_be_caught_up) = 0;
  /// Whether answers may be behind, because no controller has confirmed them.
  virtual Result<bool> is_stale() = 0;
  /// The body of /metrics.
  virtual Result<std::string> metrics(const ApiCaller& caller) = 0;
  /// What `regent serve` saw last. Null in a broker, whose backend answers from memory anyway.
  virtual std::shared_ptr<const WatchedCluster> watched() = 0;

  /// What the cluster's metadata holds for a user of this server.
  virtual Result<std::vector<CredentialRecord>> credentials_of(const std::string& /*user*/) {
    return std::vector<CredentialRecord>();
  }
  /// Whether backend_for() holds a caller to the cluster's ACLs. Only then is a user without a role
  /// let in.
  virtual Result<bool> enforces_acls() { return false; }

  /// A backend that acts for `caller`, for one thread at a time. It is cheap to make, and takes a
  /// connection from a small pool when it first needs one, so keep it no longer than needed. `warn`
  /// receives the warnings of calls that still succeed.
  virtual Result<std::unique_ptr<Backend>> backend_for(const ApiCaller& caller, BackendUse use,
                                                       Callback<std::string_view> warn) = 0;

  /// Makes the calls in flight fail soon, and later ones at once.
  virtual void close() = 0;
};

}  // namespace regent
