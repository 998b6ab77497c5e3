#pragma once

// The routes of the admin API. Each file of them has one function below, which routes.cpp lists.

#include "admin/server/served_cluster.h"
#include "cluster/base/json_text.h"

namespace regent {

/// One request that has passed the guard.
struct ApiCall {
  const HttpRequest& request;
  const ApiCaller& caller;
  ServedCluster& cluster;
  Callback<std::string_view> warn;  ///< Sends a warning with the response.

  mutable bool changes = false;  ///< Set by changing(). Such a request is logged.

  /// A backend that can change nothing.
  Result<std::unique_ptr<Backend>> reading() const;
  /// A backend for a change, or for a dry run reading(). Refuses a caller who may only look.
  Result<std::unique_ptr<Backend>> changing(bool dry_run) const;
};

/// A handler runs on several threads at once. What it captures lives as long as the server.
struct Route {
  std::string_view method;  ///< "GET", which also takes HEAD, or "POST", which takes only JSON.
  std::string_view path;
  std::function<Result<HttpResponse>(const ApiCall&)> answer;
};

template <class Reply>
HttpResponse json_response(const Reply& reply) {
  return {.body = json_text(reply) + '\n'};
}

/// Configs, history and logs, and every AdminRequest.
std::vector<Route> cluster_routes();
/// Snapshots, load and findings.
std::vector<Route> measured_routes();
/// Offsets, log directories, groups and transactions.
std::vector<Route> record_routes();
/// The steps of workflows that the tools run: cordons, throttles and watching a restart.
std::vector<Route> workflow_routes();
/// Probes, Prometheus and the status page.
std::vector<Route> monitoring_routes();

}  // namespace regent
