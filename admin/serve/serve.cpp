#include "admin/serve/serve.h"

#include "admin/backend/polling.h"
#include "admin/serve/serve_cluster.h"
#include "admin/serve/serve_security.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Callers wait in the listen backlog for this long at most, so that a server whose cluster is up
/// never answers that it has not reached it.
constexpr Duration first_contact_wait = 2s;
constexpr Duration contact_retry_pause = 1s;

/// Finds out which cluster is to be served, from the state folder or from the cluster itself.
class ClusterBinder {
 public:
  ClusterBinder(const ServeOptions& options, ServeCluster& cluster, const Interrupt& stop)
      : options_(options), cluster_(cluster), stop_(stop) {}

  /// Opens the state folder, if it is known yet which one.
  Status open_known_folder() {
    const std::string& expected = options_.connection.expected_cluster_id;
    if (!options_.state_folder && expected.empty()) return {};
    REGENT_TRY(open_folder(expected));
    return expected.empty() ? Status() : folder_->check_is_for(expected);
  }

  /// Binds the server if it can. A cluster that is down is no error.
  Status try_to_bind(Duration wait) {
    const Result<ClusterIdentity> reached = reach(wait);
    if (reached) {
      if (!folder_) REGENT_TRY(open_folder(reached->cluster_id));
      REGENT_TRY(folder_->bind_to(*reached));
      return bind();
    }
    if (!is_transient(reached.error().code)) return reached.error();
    const std::string& problem = reached.error().message;
    if (std::exchange(problem_, problem) != problem && !stop_.wait(0ms)) {
      log_warning("Waiting for the cluster: {}", problem);
    }
    cluster_.note_problem(problem);
    return folder_ && folder_->cluster() ? bind() : Status();
  }

 private:
  Status open_folder(const std::string& cluster_id) {
    REGENT_ASSIGN(path, options_.state_folder ? std::filesystem::path(*options_.state_folder)
                                              : default_state_folder(cluster_id));
    REGENT_ASSIGN(opened, ServeFolder::open(path));
    folder_.emplace(std::move(opened));
    return {};
  }

  Result<ClusterIdentity> reach(Duration wait) const {
    ConnectOptions connection = options_.connection;
    connection.connect_timeout = std::min(connection.connect_timeout, wait);
    connection.read_only = true;
    connection.stop = &stop_;
    REGENT_ASSIGN(backend, connect_to_cluster(connection));
    if (backend->identity().cluster_id.empty()) {
      return fail(ErrorCode::no_controller, "the broker has not joined its cluster yet");
    }
    REGENT_TRY(options_.check_cluster(backend->identity().cluster_id));
    return backend->identity();
  }

  Status bind() {
    const ClusterIdentity identity = *folder_->cluster();
    const std::string path = folder_->path();
    REGENT_TRY(cluster_.bind(*std::move(folder_), options_.connection));
    log_info("Serving {} cluster {}, {}; its state is in {}",
             identity.kind == ClusterKind::regent ? "the Regent" : "the Apache Kafka",
             identity.cluster_id,
             options_.allow_changes ? "with changes allowed" : "for reading only", path);
    return {};
  }

  const ServeOptions& options_;
  ServeCluster& cluster_;
  const Interrupt& stop_;
  std::optional<ServeFolder> folder_;
  std::string problem_;
};

}  // namespace

Status run_server(ServeOptions options, const Interrupt& stop) {
  ConnectOptions& connection = options.connection;
  connection.credentials = connection.credentials.hiding_login();
  connection.warn = [](std::string_view message) { log_warning("{}", message); };
  connection.before_change = [](std::string_view) {};
  REGENT_ASSIGN(security, load_serve_security(options.listener, options.config_file));
  for (const std::string& warning : security.warnings) log_warning("{}", warning);

  ServeCluster cluster(options.allow_changes);
  REGENT_ASSIGN(server, AdminServer::listen(security.api, security.accounts,
                                            security.tls ? &*security.tls : nullptr));
  ClusterBinder binder(options, cluster, stop);
  REGENT_TRY(binder.open_known_folder());
  REGENT_TRY(binder.try_to_bind(first_contact_wait));
  server->serve(cluster);
  log_info(
      "Listening on {}://{}, {}", security.tls ? "https" : "http", to_string(options.listener),
      security.accounts.has_users() ? "for the users of --config" : "for anyone on this machine");
  while (!stop.wait(cluster.is_bound() ? Duration(1h) : contact_retry_pause)) {
    if (!cluster.is_bound()) REGENT_TRY(binder.try_to_bind(connection.connect_timeout));
  }
  log_info("Stopping");
  return {};
}

}  // namespace regent
