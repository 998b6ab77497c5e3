#include "admin/serve/serve_cluster.h"

#include "admin/monitor/served_metrics.h"
#include "admin/records/leader_queries.h"
#include "admin/serve/served_backend.h"

namespace regent {
namespace {

/// None while the server is in touch with its cluster.
std::optional<std::string> problem_in_watching(const WatchedCluster& watched) {
  if (!watched.metadata.problem.empty()) {
    return "regent serve cannot reach its cluster: " + watched.metadata.problem;
  }
  if (watched.snapshot == nullptr) return "regent serve has not read its cluster yet";
  if (watched.metadata.is_stale(wall_time_now())) return "regent serve is waiting for its cluster";
  return std::nullopt;
}

}  // namespace

Status ServeCluster::bind(ServeFolder folder, ConnectOptions connection) {
  connection.read_only = !allows_changes_;
  connection.stop = &stopping_;
  REGENT_ASSIGN(started, BoundCluster::start(std::move(folder), std::move(connection)));
  owned_ = std::move(started);
  bound_ = owned_.get();
  return {};
}

void ServeCluster::note_problem(const std::string& problem) {
  const std::lock_guard lock(mutex_);
  Freshness& reading = unreached_.metadata;
  reading.problem = problem;
  if (!reading.failing_since) reading.failing_since = wall_time_now();
}

Result<ClusterReply> ServeCluster::identify() {
  const BoundCluster* const cluster = bound_;
  const auto seen = watched();
  ClusterReply reply{.kind = ClusterKind::apache_kafka,
                     .allows_changes = allows_changes_,
                     .problem = problem_in_watching(*seen)};
  reply.ready = !reply.problem;
  if (cluster == nullptr) return reply;
  reply.cluster_id = cluster->identity().cluster_id;
  reply.kind = cluster->identity().kind;
  for (const Capability each : cluster->identity().capabilities) {
    reply.capabilities.emplace_back(name_of(each));
  }
  if (seen->snapshot == nullptr) return reply;
  // A tool would fail over to the brokers' admin URLs, and take its login for this server along.
  for (const auto& [id, broker] : seen->snapshot->metadata.brokers) {
    reply.brokers.push_back({id, "", broker.is_up()});
  }
  return reply;
}

Status ServeCluster::check_ready(bool /*must_be_caught_up*/) {
  const std::optional<std::string> problem = problem_in_watching(*watched());
  return problem ? Error{ErrorCode::unreachable, *problem} : Status();
}

Result<bool> ServeCluster::is_stale() {
  const auto seen = watched();
  return problem_in_watching(*seen) || seen->snapshot->stale;
}

Result<std::string> ServeCluster::metrics(const ApiCaller& /*caller*/) {
  return served_metrics_text(*watched(), wall_time_now());
}

std::shared_ptr<const WatchedCluster> ServeCluster::watched() {
  if (const BoundCluster* cluster = bound_) return cluster->watcher().latest();
  const std::lock_guard lock(mutex_);
  return std::make_shared<const WatchedCluster>(unreached_);
}

Result<std::unique_ptr<Backend>> ServeCluster::backend_for(const ApiCaller& caller, BackendUse use,
                                                           Callback<std::string_view> warn) {
  if (use == BackendUse::changing && !allows_changes_) {
    return fail(ErrorCode::not_authorized,
                "this regent serve was started without --allow-changes, so it only reads and "
                "makes dry runs. Nothing was changed; to make the change, connect to the "
                "brokers with --bootstrap-server");
  }
  BoundCluster* const cluster = bound_;
  if (cluster != nullptr)
    return make_served_backend(*cluster, caller.principal, use, std::move(warn));
  return Error{ErrorCode::unreachable,
               problem_in_watching(*watched()).value_or("regent serve is starting")};
}

void ServeCluster::close() {
  if (BoundCluster* cluster = bound_) cluster->close();
  stopping_.raise();
}

}  // namespace regent
